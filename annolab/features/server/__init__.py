"""Keeping in step with a labelling tool's server."""
