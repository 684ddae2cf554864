"""Genome files, read a few regions at a time."""
