"""Terminal, HTML and SVG views of graphs, runs and explanations."""
