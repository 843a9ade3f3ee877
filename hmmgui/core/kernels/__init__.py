"""Running kernels as plain Python or compiled. This is the only code that knows Numba."""
