from typing import Any

from django.dispatch import receiver

from collectorweb import registry
from collectorweb.registry import MenuItem
from findings.fixing import receivers as fixing_receivers
from ledger.signals import ledger_changed
from lines.components import REGISTRY

registry.menu_items.append(MenuItem("Findings", "findings", shown_if="findings.upkeep.has_data"))
registry.inbox_sections.append("findings/inbox_panel.html")
registry.ledger_panels.append("findings/ledger_panel.html")
# It plays the nights of the ledger's demo, and evaluates the checks after each.
registry.demo_parts[registry.demo_parts.index("ledger.demo.load")] = "findings.demo.load"
registry.demo_parts.append("findings.demo.fixing.load")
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


REGISTRY.register("finding_source", "findings.fixing.source.FindingSource")
registry.starter_packages.append("findings.starters")
registry.retention_duties.append("findings.fixing.receivers.catch_up")
fixing_receivers.connect()
