"""Checks on the ledger, and what they find, which stays open until the data shows it fixed."""
