"""Changes to directories and applications: planned, approved, applied one by one, and undone."""
