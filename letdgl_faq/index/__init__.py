"""An index in memory: its state at one moment, the changes to it, and reading and saving its parts."""
