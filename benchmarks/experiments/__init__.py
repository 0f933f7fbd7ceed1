"""Accuracy: lists of configs and seeds, trained and compared. See docs/results.md."""
