"""Charts in SVG and HTML. Shape, position and lightness carry the meaning, never colour alone."""
