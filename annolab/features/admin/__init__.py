"""Looking after rounds, reviewers and the store."""
