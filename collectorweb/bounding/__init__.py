"""Sets the sight, and the team whose roles count, for a request or a line."""
