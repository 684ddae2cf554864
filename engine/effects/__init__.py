"""Variants against motifs: the binding sites that each variant creates or breaks."""
