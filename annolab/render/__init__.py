"""Results, the blocks that they are put into, and drawing those at a terminal or on a page."""
