"""One algorithm a file, as explained steps. The numbers are the core’s; nothing is computed a second way."""
