"""The interface that models share, the encoders, and a folder for each model."""
