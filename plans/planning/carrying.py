"""What the current plan of a line still owes, and which of that the next one takes over.

A target that gets everything says in each run all that it wants, so nothing of its own is carried, unless a run with
other variables asked for it. One that gets only changes never says a thing twice, so its unfinished wishes are carried
until a newer one overrides them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from django.db.models import QuerySet

from connections.fulfilment import Action
from lines.engine.context import ChangeSet
from lines.engine.values import as_text
from lines.models import Run
from lines.reports.changes import ChangeTable
from plans.models import Plan, Status
from plans.standing import Standing
from plans.storage.tables import read_table, read_wishes
from plans.wishes import LineWish, Newer, key_text


@dataclass(frozen=True)
class Earlier:
    """What became of an operation the last time that it came up."""

    plan: int
    status: str


def current_plans(plan: Plan) -> QuerySet[Plan]:
    """The one, if any, that a new plan like this would follow."""
    same = Plan.objects.filter(line=plan.line_id, scope=plan.scope, connection=plan.connection)
    return same.filter(is_current=True, undoes=None)


class Unfinished:
    def __init__(self, new: Plan) -> None:
        self.earlier: dict[str, Earlier] = {}
        """By the identities of the operations that are owed."""
        self.of_other_variables: set[str] = set()
        """The digests of the wishes that are carried only because this run may have been about other records."""
        self.untraced: set[str] = set()
        """The digests of the carried wishes whose records cannot be looked for among the run's changes."""
        self._run_number = new.run_number or 0
        self._owed: list[LineWish] = []
        self._companions: list[LineWish] = []
        """The other requests for the records of owed ones. They say what is wanted for those records as a whole."""
        self._source = source = current_plans(new).first()
        if source and (source.owed or _may_have_been_overtaken(source)):
            self._read(source)

    @property
    def is_encrypted(self) -> bool:
        return bool(self._source and self._source.key and self._owed)

    def merged_with(
        self, fresh: list[LineWish], lasting: Mapping[str, bool], change_sets: Sequence[ChangeSet]
    ) -> list[LineWish]:
        """The wishes that are carried, and then the run's own. `lasting` says which targets get only changes."""
        if not self._owed:
            return fresh
        newer, overriding, carried = Newer(fresh), set[str](), []
        digests, records = {wish.digest for wish in fresh}, {wish.wish.record for wish in fresh}
        changed = {name: set(_changed_records(change_sets, name)) for name in {w.key_attribute for w in self._owed}}
        unlike = self._runs_with_other_variables()
        traceable = {name for name in changed if _is_stored(change_sets, name)}
        for older in self._owed:
            if older.digest in digests:
                continue
            remains, by = newer.what_remains(older)
            overriding |= by
            if remains and lasting.get(older.component, older.lasts):
                outdated = remains.outdated or remains.wish.record in changed[remains.key_attribute]
                carried.append(replace(remains, lasts=True, outdated=outdated))
                if change_sets and not (remains.wish.record and remains.key_attribute in traceable):
                    self.untraced.add(remains.digest)
            elif remains and unlike.get(older.run, older.outdated):
                carried.append(replace(remains, outdated=True))
                self.of_other_variables.add(remains.digest)
        asking = {wish.wish.record for wish in carried} - records
        carried += [wish for wish in self._companions if wish.wish.record in asking]
        return [*carried, *(replace(w, overrode=True) if w.lasts and w.digest in overriding else w for w in fresh)]

    def _runs_with_other_variables(self) -> dict[int, bool]:
        """For each run behind an owed wish, as far as it is still kept, whether a variable had another value."""
        runs = Run.objects.filter(pk__in={self._run_number, *(wish.run for wish in self._owed)})
        variables = dict(runs.values_list("pk", "variables"))
        now = variables.get(self._run_number, {})
        return {
            run: any(now.get(name, value) != value for name, value in then.items()) for run, then in variables.items()
        }

    def _read(self, source: Plan) -> None:
        standing, wishes = Standing(source), read_wishes(source)
        table = read_table(source, "operations", ["wishes", "earlier_plan", "earlier"]).to_pydict()
        owed: dict[int, bool] = {}
        """By a wish's position, whether an operation of its own is still left out."""
        for position in standing.owed():
            status = standing.statuses[position]
            for at in table["wishes"][position]:
                owed[at] = owed.get(at, False) or status != Status.PENDING
            earlier = Earlier(source.pk, status.value)
            if status == Status.PENDING and source.state == Plan.State.REJECTED:
                earlier = Earlier(source.pk, "rejected")
            elif status in (Status.PENDING, Status.SKIPPED) and table["earlier"][position]:
                earlier = Earlier(table["earlier_plan"][position], table["earlier"][position])
            self.earlier |= dict.fromkeys(standing.identities[position], earlier)
        dismissed = {at for position in standing.having(Status.DISMISSED) for at in table["wishes"][position]}
        served = {at for positions in table["wishes"] for at in positions}
        overtaken = _may_have_been_overtaken(source)
        still_going = bool(source.follows and source.follows.is_active)
        for at, wish in enumerate(wishes):
            if at in owed:
                self._owed.append(replace(wish, outdated=wish.outdated and owed[at]))
            elif overtaken and wish.overrode and at not in served:
                self._owed.append(replace(wish, overrode=still_going))
            elif wish.wish.action is Action.REQUEST and wish.wish.record and at not in dismissed:
                self._companions.append(wish)


def _may_have_been_overtaken(plan: Plan) -> bool:
    """Whether the plan before it was applied after this one had read the system."""
    before = plan.follows
    return bool(before and before.started_at and not (before.finished_at and before.finished_at < plan.created_at))


def _is_stored(change_sets: Sequence[ChangeSet], attribute: str) -> bool:
    """Whether the run's changes, if it has any, show this attribute."""
    tables = [ChangeTable(found.changes) for found in change_sets if found.changes]
    return not tables or any(attribute in layout.schema for table in tables for layout in (table.now, table.before))


def _changed_records(change_sets: Sequence[ChangeSet], attribute: str) -> Iterator[str]:
    """An attribute's values on the records that the run found new, changed or deleted."""
    for found in change_sets:
        if found.changes and attribute:
            changes = ChangeTable(found.changes)
            for prefix, layout in (("c", changes.now), ("p", changes.before)):
                if attribute in layout.schema:
                    column = found.changes.column(f"{prefix}{layout.schema.names.index(attribute)}")
                    yield from filter(None, map(key_text, as_text(column, changes.zone).to_pylist()))
