"""Graphs on disk: shards, the manifest, and building in workers."""
