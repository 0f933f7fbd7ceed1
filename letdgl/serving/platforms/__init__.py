"""The protocols by which other platforms use the service."""
