"""Folds many changes into a few sentences."""
