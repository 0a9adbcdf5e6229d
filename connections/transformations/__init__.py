"""What a connection does to a table before any line sees it."""
