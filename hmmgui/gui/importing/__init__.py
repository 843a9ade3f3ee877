"""Opening, dropping and pasting data."""
