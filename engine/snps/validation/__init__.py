"""Scores on held-out samples, and what they are compared with."""
