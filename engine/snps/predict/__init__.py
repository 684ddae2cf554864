"""Applying a saved model to new samples."""
