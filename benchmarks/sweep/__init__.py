"""Every command, its Python counterpart and each page, timed on one study after another."""
