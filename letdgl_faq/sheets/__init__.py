"""Reading FAQ sheets, logs and test questions as people keep them."""
