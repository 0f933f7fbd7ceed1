"""Pair files, normalised text, segmenters and the lattice. No torch, no DGL."""
