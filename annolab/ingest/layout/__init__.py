"""Applying a layout: the options say which cell is what, and nothing here guesses."""
