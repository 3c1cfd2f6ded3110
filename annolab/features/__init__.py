"""A folder for each thing that a user can do."""
