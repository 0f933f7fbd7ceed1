"""Metrics, thresholds and comparisons."""
