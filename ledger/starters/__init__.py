"""The starter lines that fill the ledger."""
