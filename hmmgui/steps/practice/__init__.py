"""Practice: fresh exercises, and the marking of answers to the steps of an algorithm."""
