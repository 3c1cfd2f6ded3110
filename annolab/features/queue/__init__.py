"""The objects to discuss."""
