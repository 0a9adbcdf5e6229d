"""What New line asks of the starters."""

from ledger.reading import Ledger
from lines.models import Run


def silos_with_accounts() -> list[str]:
    return list(Ledger.at(None).select("SELECT DISTINCT silo FROM accounts ORDER BY silo")["silo"].to_pylist())


def plan_of(run: Run) -> str:
    return (run.plans.first() or run).get_absolute_url()
