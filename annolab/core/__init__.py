"""Values, options, settings and errors, which every other package may use."""
