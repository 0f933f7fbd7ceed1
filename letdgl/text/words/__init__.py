"""What the words of a normalised text are: values, negations, courtesy, slips. No model, no lexicon."""
