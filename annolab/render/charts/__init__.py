"""Charts as inline SVG. Shape, position and lightness carry the meaning, never colour alone."""
