"""A quick judge of the labels in a cache: which are likely wrong, and which pairs to label next."""
