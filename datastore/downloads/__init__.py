"""Public files that are fetched on request."""
