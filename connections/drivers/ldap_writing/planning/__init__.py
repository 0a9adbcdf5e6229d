"""From wishes to operations. It reads the directory, and writes nothing."""
