"""Standing decisions: a reviewer says once that a pattern is expected, and later reports fold its changes away."""
