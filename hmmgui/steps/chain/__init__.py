"""The Markov chain of the states alone, explained."""
