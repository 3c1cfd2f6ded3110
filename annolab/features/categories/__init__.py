"""Agreement category by category."""
