"""Analysing files with no store."""
