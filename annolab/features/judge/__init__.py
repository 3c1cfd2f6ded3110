"""Whether a model can stand in for the humans."""
