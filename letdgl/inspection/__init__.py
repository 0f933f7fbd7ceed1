"""Looking into a cache: finding its pairs, counting its words, and comparing it with another."""
