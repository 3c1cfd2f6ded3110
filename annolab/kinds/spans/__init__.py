"""Marked stretches of an object's text."""
