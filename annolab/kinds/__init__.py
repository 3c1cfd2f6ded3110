"""A folder for each type of answer, and what they build on."""
