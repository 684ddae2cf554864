"""Widgets that show a job's result."""
