"""Lists of configs and seeds, trained and compared."""
