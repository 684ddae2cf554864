"""The source under its import name, for mypy."""
