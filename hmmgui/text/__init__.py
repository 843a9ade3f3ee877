"""Numbers, lists and matrices as people type them, each read in one place."""
