"""Checks as documents: their declaration, their revisions, and those that are built in."""
