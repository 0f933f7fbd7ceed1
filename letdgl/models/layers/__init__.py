"""The operators and kernels from which both models are made."""
