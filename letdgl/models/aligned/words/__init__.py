"""What the aligned model knows of words: how texts are read, where they differ, and what that costs."""
