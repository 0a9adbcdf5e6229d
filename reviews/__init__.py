"""Access reviews: campaigns in which managers and owners say which access is still needed."""
