"""The bundled sample and its walk-through. The pairs are model-written and model-labelled."""
