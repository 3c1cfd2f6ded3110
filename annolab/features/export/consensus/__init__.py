"""One answer for each object."""
