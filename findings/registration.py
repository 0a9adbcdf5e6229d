from typing import Any

from django.dispatch import receiver

from collectorweb import registry
from ledger.signals import ledger_changed

registry.ledger_views.append("findings.sql_views.VIEWS")
registry.dependants.append("findings.readiness.dependants")
registry.uses.append("findings.readiness.uses")
registry.idle_duties.append("findings.upkeep.queue_due")
registry.retention_duties.append("findings.upkeep.remove_old")
registry.retention_duties.append("findings.upkeep.catch_up")


@receiver(ledger_changed)
def _evaluate_checks(**signal: Any) -> None:
    from findings.evaluation import follow_the_ledger  # DuckDB takes long to import.

    follow_the_ledger()
