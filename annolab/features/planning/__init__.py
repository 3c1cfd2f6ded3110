"""Figures from other figures."""
