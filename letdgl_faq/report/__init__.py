"""An FAQ's builds, answers and evaluations, in the terminal and as a page."""
