"""How well an FAQ answers: its own wordings, the keeper's test questions, and labelled queries."""
