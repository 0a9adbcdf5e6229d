"""The ledger as a run's components read it."""

from datetime import date, datetime

from django.db.models import Max, Q
from django.utils import timezone

from collectorweb.sensitive.refusal import Withheld
from ledger.concepts import Concept
from ledger.reading import Ledger
from ledger.trust import doubts
from lines.engine.compare.layout import Layout
from lines.engine.masked import WithoutAttributes
from lines.engine.tables import TableFile
from lines.models import Move


class LedgerOfRun:
    """The ledger of one moment, however long the run takes."""

    def __init__(self, last_move: int | None = None, moment: datetime | None = None) -> None:
        """The default is the ledger as it is now. Those of an earlier one give that one again."""
        self.last_move: int = Move.objects.aggregate(last=Max("pk"))["last"] or 0 if last_move is None else last_move
        self.moment = moment or timezone.now()
        self._committed = Q(pk__lte=self.last_move)
        self._now = Ledger(self.moment, self._committed)
        self._moves = self._now.loads
        self._loads: dict[Concept, list[TableFile]] = {}

    def loads(self, concept: Concept) -> list[TableFile]:
        """Every line's committed load of a concept, checked to be whole."""
        if concept not in self._loads:
            snapshots = (move.snapshot for move in self._moves if move.path == concept.path)
            self._loads[concept] = [
                self._shown(concept, snapshot.verified_table()) for snapshot in snapshots if snapshot
            ]
        return self._loads[concept]

    def _shown(self, concept: Concept, load: TableFile) -> TableFile:
        """A line by someone without the right gets no hidden extra attribute. An empty field would mislead it."""
        if not (hiding := self._now.hiding).marks:
            return load
        hiding.require_shown_key(concept)
        hidden = {name for name in Layout.of(load).schema.names if hiding.hides(concept, name)}
        if fields := sorted(hidden.intersection(concept.fields)):
            raise Withheld(f'The "{fields[0]}" of {concept.plural} is sensitive, so this line cannot read them.')
        return WithoutAttributes(load.path, load.key, frozenset(hidden))

    def warnings(self, concept: Concept) -> list[str]:
        return [doubt.message for doubt in doubts(self._now, [concept])]

    def ledger(self, day: date | None, now: datetime) -> Ledger:
        """At the end of a day, or else with the newest loads and the run's own idea of now."""
        if day:
            return Ledger.at(day, self._committed)
        ledger = Ledger(now, self._committed)
        ledger.loads, ledger.owners_until = self._moves, self._now.moment
        return ledger
