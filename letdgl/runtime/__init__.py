"""The run folder, downloads, devices and precision."""
