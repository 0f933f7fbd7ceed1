"""A file or a DataFrame to a table of cells, and back. What the columns mean is not decided here."""
