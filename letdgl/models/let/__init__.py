"""The paper's model, with a file for each stage. docs/model.md has the equations."""
