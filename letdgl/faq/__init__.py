"""An FAQ index: building it, learning from it, asking it and changing it."""
