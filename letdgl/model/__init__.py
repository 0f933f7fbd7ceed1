"""The two operators, then one file a stage. docs/model.md has the equations."""
