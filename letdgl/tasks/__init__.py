"""What a pair's label is: a match, a class or a grade."""
