"""The recipe, the schema, a text's graph, and batching."""
