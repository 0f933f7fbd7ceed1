"""The graph schema, building, the cache on disk, and batching."""
