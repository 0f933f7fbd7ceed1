"""Lexicon sources and sememe vectors. No torch, no DGL."""
