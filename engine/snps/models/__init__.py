"""Classifiers and regressions, the encoding of genotypes for them, and the saved model."""
