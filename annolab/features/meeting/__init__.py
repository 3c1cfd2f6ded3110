"""Cards, rulings, histories and feedback."""
