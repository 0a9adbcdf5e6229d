"""What a run found: queries over its tables, patterns, diagnosis, review and export."""
