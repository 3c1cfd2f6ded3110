"""Every pair of reviewers."""
