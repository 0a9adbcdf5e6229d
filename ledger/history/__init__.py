"""How an identity or account changed: its fields, its accounts, and all that they hold."""

from ledger.history.entries import WITH_HISTORY, History, history

__all__ = ["WITH_HISTORY", "History", "history"]
