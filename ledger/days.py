"""Which loads made up the ledger at some moment, as the log of commits says."""

from datetime import date, datetime, time
from functools import cache, cached_property
from typing import Self

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from collectorweb.bounding.sights import hidden_silos
from ledger.concepts import LOAD_PATHS, Concept
from ledger.models import OwnerEntry
from lines.engine.errors import LineError
from lines.engine.tables import UnreadableTable
from lines.engine.zones import Zone
from lines.models import Commit, Move, Snapshot

Place = tuple[str, str, str]
"""Names a load: its line, path and scopes."""

zone_named = cache(Zone)


class NoLongerKept(UnreadableTable):
    """A load is older than the period for which evidence is kept."""


class NothingKnown(LineError):
    """A day lies before the first load, so any answer would be a guess."""

    code = "nothing_known"


class Day:
    """Every answer takes its records from `loads`, and from no other place."""

    def __init__(self, moment: datetime, committed: Q) -> None:
        self.moment = moment
        self.date: date | None = None
        """The day that was asked for, if one was."""
        self.log: QuerySet[Move] = Move.objects.filter(committed, path__in=LOAD_PATHS)
        """Every move of a load up to the moment."""
        self.owners_until = moment
        """The rules and decisions on owners up to this time count. It can be set until the first answer."""
        self.hidden_silos = hidden_silos()
        """Those of other teams, whose loads are left out. Use a day only under the sight that it was made with."""
        self._zones: dict[str, Zone] = {}

    @classmethod
    def at(cls, day: date | None = None, among: Q | None = None) -> Self:
        """At the end of a day in the server's zone, or now. Raises `NothingKnown` for a day before the first load."""
        if day is None:
            return cls(timezone.now(), among or Q())
        moment = timezone.make_aware(datetime.combine(day, time.max))
        found = cls(moment, Q(among or Q(), commit__at__lte=moment))
        found.date = day
        found.require_known()
        return found

    @classmethod
    def after(cls, commit: Commit) -> Self:
        return cls(commit.at, Q(commit__at__lt=commit.at) | Q(commit__at=commit.at, commit__lte=commit.pk))

    def require_known(self) -> None:
        if self.loads or self.log.exists():
            return
        first = first_day()
        since = f"the first load was committed on {first}" if first else "no line has loaded the ledger yet"
        since += ", leaving aside the silos of other teams" * bool(self.hidden_silos)
        raise NothingKnown(f"Nothing is known of {timezone.localdate(self.moment)}: {since}.")

    @cached_property
    def loads(self) -> list[Move]:
        """The last move of each load that is there."""
        last = self.log.values("commit__line", "path", "scopes_text").annotate(last=Max("pk")).values("last")
        moves = Move.objects.filter(pk__in=last, snapshot__isnull=False).select_related("snapshot", "commit__line")
        return sorted(moves, key=place_of)

    def loads_of(self, concept: Concept) -> list[Move]:
        """In SQL, the column `load` is a place in this list."""
        return [move for move in self.loads if move.path == concept.path]

    @cached_property
    def last_owner_entry(self) -> OwnerEntry | None:
        return OwnerEntry.objects.filter(at__lte=self.owners_until).defer("accounts").last()

    @property
    def has_owner_entries(self) -> bool:
        return self.last_owner_entry is not None

    @property
    def last_owner_number(self) -> int:
        return self.last_owner_entry.number if self.last_owner_entry else 0

    @property
    def owner_log(self) -> QuerySet[OwnerEntry]:
        return OwnerEntry.objects.filter(number__lte=self.last_owner_number)

    @cached_property
    def owner_state(self) -> str:
        """Differs whenever other rules or decisions count."""
        last = self.last_owner_entry
        without = f" without {sorted(self.hidden_silos)}" if self.hidden_silos else ""
        return f"{self.owner_log.count()} up to {last.token} at {last.at.isoformat()}{without}" if last else ""

    @cached_property
    def rule_entries(self) -> dict[str, OwnerEntry]:
        """By silo, the entry that holds its rules."""
        if not self.has_owner_entries:
            return {}
        last = self.owner_log.filter(kind=OwnerEntry.Kind.RULES).order_by().values("silo").annotate(last=Max("number"))
        return {
            entry.silo: entry
            for entry in self.owner_log.filter(number__in=last.values("last")).select_related("author")
        }

    def zone_of(self, move: Move) -> Zone:
        """The zone in which the load's dates are shown."""
        if (line := move.commit.line_id) not in self._zones:
            published = move.commit.line.published
            self._zones[line] = zone_named(published.document.get("time_zone", "UTC") if published else "UTC")
        return self._zones[line]


def first_day() -> date | None:
    first = Move.objects.filter(path__in=LOAD_PATHS).order_by("commit__at").values_list("commit__at", flat=True).first()
    return timezone.localdate(first) if first else None


def snapshot_of(move: Move) -> Snapshot:
    assert move.snapshot
    if move.snapshot.removed_at:
        loaded = f'the {LOAD_PATHS[move.path].plural} that "{move.commit.line_id}" had loaded'
        raise NoLongerKept(f"This is too long ago: {loaded} by then are no longer kept. Choose a later date.")
    return move.snapshot


def loaded_at(move: Move) -> datetime:
    """A rollback makes nothing fresher."""
    commit = move.commit
    return (
        min(commit.at, move.snapshot.created_at) if move.snapshot and commit.kind == commit.Kind.ROLLBACK else commit.at
    )


def place_of(move: Move) -> Place:
    return move.commit.line_id, *move.place


def move_before(move: Move) -> Move | None:
    """The one that says what the same load held until then."""
    same = Move.objects.filter(commit__line=move.commit.line_id, path=move.path, scopes_text=move.scopes_text)
    return same.filter(pk__lt=move.pk).select_related("snapshot", "commit__line").order_by("pk").last()
