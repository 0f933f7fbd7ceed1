"""From a string to its normalised text, tokens, words and lattice. No torch, no DGL."""
