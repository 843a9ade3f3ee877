"""Hidden Markov models that explain themselves."""
