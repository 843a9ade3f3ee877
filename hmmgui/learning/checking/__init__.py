"""Whether a model can be trusted on its data: residuals, a verdict with remedies, and intervals."""
