"""The word check, which holds an answer back when a word differs."""
