"""How an FAQ learns from a log of messages that have no labels."""
