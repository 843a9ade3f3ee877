"""Building a profile from an alignment, and what is said of a sequence against one."""
