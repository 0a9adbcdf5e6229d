"""Asks the ledger a check's question, and reads the answer. Nothing here changes a finding."""
