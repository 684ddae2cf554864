"""Widgets that take a job's data."""
