from lines.notifications import inbox
from lines.runs import signals


def connect() -> None:
    signals.run_finished.connect(inbox.on_run_finished)
    signals.delivery_failed.connect(inbox.on_delivery_failed)
    signals.run_missed.connect(inbox.on_run_missed)
