"""From a query to the scores of an FAQ's entries."""
