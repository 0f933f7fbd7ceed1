"""What an FAQ compares of a text, and what stays of a deleted message."""
