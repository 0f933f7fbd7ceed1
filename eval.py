"""Evaluate a run. The same as `letdgl eval`."""

from letdgl.cli import main

if __name__ == "__main__":
    main("eval")
