"""Joins two people's changes to one draft: `mine` and `theirs`, which both started from `base`."""
