"""The panel's agreement."""
