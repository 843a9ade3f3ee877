"""The frame around the panels: menus, files, tabs, transport and status."""
