"""Chinese short-text matching with LET on DGL heterographs."""
