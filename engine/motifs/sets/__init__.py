"""Significant motifs in several sets of sequences at once."""
