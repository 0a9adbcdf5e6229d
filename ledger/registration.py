from typing import Any

from django.dispatch import receiver

from collectorweb import registry
from collectorweb.registry import MenuItem
from ledger.concepts import LOAD_PATHS
from ledger.signals import ledger_changed
from lines.components import REGISTRY
from lines.models import Commit
from lines.runs.signals import bases_moved

REGISTRY.register("ledger_source", "ledger.components.source.LedgerSource")
REGISTRY.register("ledger_query", "ledger.components.query.LedgerQuery")
REGISTRY.register("ledger_target", "ledger.components.target.LedgerTarget")

registry.menu_items.append(MenuItem("Ledger", "ledger"))
registry.demo_parts.append("ledger.demo.load")
registry.demo_parts.append("ledger.demo.owners.load")
registry.starter_packages.append("ledger.starters")
registry.load_paths |= set(LOAD_PATHS)
registry.run_services["ledger"] = "ledger.service.LedgerOfRun"
registry.run_preparations.append("ledger.withdrawing.withdraw_dropped_loads")
registry.retention_duties += ["ledger.owners.log.remove_old", "ledger.upkeep.remove_old"]
registry.folders_left_out_of_backups.add("derived")


@receiver(bases_moved)
def _prepare_for_reading(commit: Commit, **signal: Any) -> None:
    if commit.moves.filter(path__in=LOAD_PATHS).exists():
        from ledger.upkeep import preparing_today  # DuckDB takes long to import.

        with preparing_today():
            ledger_changed.send_robust(None, commit=commit)
