"""A project's codebook versions."""
