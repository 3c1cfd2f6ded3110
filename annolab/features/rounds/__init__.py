"""Agreement round by round."""
