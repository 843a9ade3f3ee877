"""The bar in which observations are typed, chosen and sampled."""
