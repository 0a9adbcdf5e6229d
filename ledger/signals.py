"""What other apps may follow. Each is sent outside any transaction, and a receiver's error harms no change."""

from django.dispatch import Signal

ledger_changed = Signal()
"""With `commit`, or None for that if a rule or a decision on owners has changed. `Ledger.at()` shows the change."""
