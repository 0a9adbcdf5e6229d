"""The ledger as a run's components read it."""

from ledger.concepts import LOAD_PATHS
from lines.engine.tables import TableFile
from lines.models import BaseSnapshot


class LedgerOfRun:
    """The ledger of one moment, however long the run takes."""

    def __init__(self) -> None:
        current = BaseSnapshot.objects.filter(path__in=LOAD_PATHS).select_related("snapshot")
        self._bases = sorted(current, key=lambda base: (base.line_id, base.scope))
        self._loads: dict[str, list[TableFile]] = {}

    def loads(self, path: str) -> list[TableFile]:
        """Every line's committed load with this path, checked to be whole."""
        if path not in self._loads:
            self._loads[path] = [base.snapshot.verified_table() for base in self._bases if base.path == path]
        return self._loads[path]
