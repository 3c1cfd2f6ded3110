"""The next round's tasks."""
