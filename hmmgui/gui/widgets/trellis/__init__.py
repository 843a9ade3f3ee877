"""The trellis on screen, for any page to use."""
