"""Every command reads the registrations, which add to this, so it imports nothing."""

why_panels: list[str] = []
"""Templates for the page of an explanation, which get `run`, `key`, `comparison` and `explanation`."""
