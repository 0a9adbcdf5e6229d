"""Sensitive attributes: the marks, who has the right to see their values, and how names are compared."""
