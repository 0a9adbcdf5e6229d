"""What other parts may follow. Each is sent after its transaction, and a receiver's error harms no change."""

from django.dispatch import Signal

findings_changed = Signal()
"""With `check`: it was evaluated or switched off, or some of its findings were waived or withdrawn."""
