"""The options that the command line and the Python interface share. Nothing here loads NumPy."""
