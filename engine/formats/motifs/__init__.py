"""Motif files."""
