"""The jobs on a whole index, which the commands, the page and `Faq` share."""
