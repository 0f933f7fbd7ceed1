"""The FAQ over HTTP: its answers, the chat and knowledge routes, and the keeper's workbench."""
