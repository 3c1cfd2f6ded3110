"""One category for each object, ordered or not."""
