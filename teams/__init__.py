"""The pages that say who sees what: teams, what belongs to them, and sensitive attributes."""
