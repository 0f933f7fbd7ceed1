"""Train LET. The same as `letdgl train`."""

from letdgl.cli import main

if __name__ == "__main__":
    main("train")
