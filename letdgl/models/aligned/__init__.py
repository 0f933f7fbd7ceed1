"""The aligned model, a bi-encoder whose score is a sum over words. docs/aligned.md describes it."""
