"""Converting models for ONNX Runtime, and running them there."""
