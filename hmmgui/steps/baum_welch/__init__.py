"""One iteration of Baum-Welch as explained steps."""
