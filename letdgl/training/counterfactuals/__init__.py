"""Pairs that are one edit apart, made from a corpus's texts without its labels."""
