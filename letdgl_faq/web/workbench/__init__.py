"""What the keeper does on the page: reading the messages, and changing the FAQ."""
