"""The pages of the Chain tab."""
