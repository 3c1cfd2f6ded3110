"""Two reviewers in detail."""
