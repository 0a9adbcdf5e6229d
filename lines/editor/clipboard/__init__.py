"""Parts of a line as YAML text, which is how they travel between lines, servers and people."""
