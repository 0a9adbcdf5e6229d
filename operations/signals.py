"""What other apps may follow, as they do `lines.runs.signals`."""

from django.dispatch import Signal

run_missed = Signal()
"""With `schedule`: its line should have run at `missed_at`, and `missed_reason` says why it did not."""
