"""Files as cells or as sequences, one module a format. Those that import polars are loaded when first needed."""
