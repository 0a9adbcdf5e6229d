"""Whose account is this? Saving rules, deciding, and the queue of accounts that wait for a decision."""
