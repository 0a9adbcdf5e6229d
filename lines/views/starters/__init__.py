"""New line: the starters, what each asks, and the way from its first run to the ledger."""
