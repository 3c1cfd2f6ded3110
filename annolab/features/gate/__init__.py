"""Passing or failing a round, for a pipeline."""
