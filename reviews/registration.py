from pathlib import Path
from typing import Any

from django.dispatch import receiver

from collectorweb import registry
from collectorweb.accounts.ending import deactivation_duties
from findings.added import ADDED_CHECKS, DOUBTERS, STORED_VIEWS, StoredView
from findings.models import Check
from findings.signals import findings_changed
from reviews.models import Revocation

registry.menu_items.append(registry.MenuItem("Reviews", "campaigns", shown_if="reviews.views.waiting.is_in_use"))
registry.inbox_sections.append("reviews/inbox_panel.html")
registry.demo_parts.append("reviews.demo.load")
registry.dependants.append("reviews.readiness.dependants")
registry.uses.append("reviews.readiness.uses")
registry.idle_duties.append("reviews.upkeep.queue_due")
registry.retention_duties.append("reviews.upkeep.remove_old")
registry.retention_duties.append("reviews.upkeep.tend")
registry.restore_duties.append("reviews.upkeep.after_restore")
deactivation_duties.append("reviews.links.withdraw_those_of")

registry.starter_packages.append("reviews.starters")
registry.ledger_views.append("reviews.revoked_check.VIEWS")
ADDED_CHECKS[Revocation.CHECK] = Path(__file__).with_name("revoked-access.yaml")
DOUBTERS[Revocation.CHECK] = "reviews.lost_sight.unproved"
STORED_VIEWS["revoked_access"] = StoredView("reviews.revoked_check.version", "a reviewer no longer asks for it to go")


@receiver(findings_changed)
def _note_what_is_gone(check: Check, **signal: Any) -> None:
    if check.pk == Revocation.CHECK:
        from reviews.proving import note_what_is_gone  # DuckDB takes long to import.

        note_what_is_gone()
