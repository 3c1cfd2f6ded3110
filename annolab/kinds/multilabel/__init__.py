"""Any number of categories for each object."""
