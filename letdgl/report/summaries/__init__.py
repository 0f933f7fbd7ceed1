"""What to show, for the terminal and the pages alike."""
