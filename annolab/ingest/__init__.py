"""From files and frames to a clean label table, and from that to a stored batch."""
