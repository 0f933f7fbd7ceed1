"""A trained model at work: predict, rank, explain."""
