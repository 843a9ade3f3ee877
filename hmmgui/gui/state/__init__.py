"""What the window knows: the document, the settings and the running jobs."""
