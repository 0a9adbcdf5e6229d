"""File readers and writers, and date patterns. Nothing here knows of Django or of lines."""
