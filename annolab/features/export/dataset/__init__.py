"""The final data set: a row for each object of the whole study."""
