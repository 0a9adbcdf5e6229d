"""The targets whose records become a plan."""
