"""Getting labels in."""
