"""Checks as documents: their faults, their revisions, and those that are built in."""
