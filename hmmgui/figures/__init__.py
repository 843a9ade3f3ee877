"""The geometry of every figure, with no toolkit in it."""
