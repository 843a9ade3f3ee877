"""The search for the best model: first guesses, restarts, and the number of states."""
