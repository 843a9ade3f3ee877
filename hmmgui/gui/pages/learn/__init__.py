"""The Learn tab: EM by iteration, fitting from data alone, the lab, and comparing models."""
