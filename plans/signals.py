"""What other apps may follow."""

from django.dispatch import Signal

plan_changed = Signal()
"""With `plan`, after the transaction in which its state changed. A receiver's error harms no plan."""
