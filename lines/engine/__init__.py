"""Runs a line over Arrow batches. Nothing here knows of Django or of any one component type."""
