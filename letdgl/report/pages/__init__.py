"""Reports as self-contained HTML and SVG files."""
