"""Atomic files, locks, checksums and the user's data folder."""
