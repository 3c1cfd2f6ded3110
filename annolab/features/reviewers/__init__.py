"""Each reviewer beside the panel."""
