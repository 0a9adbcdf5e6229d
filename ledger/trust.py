"""How far an answer can be trusted: the loads that it rests on, and what is wrong with them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from collectorweb.bounding.sights import NARROWED
from collectorweb.declarations.wording import counted, listed
from collectorweb.sensitive.refusal import Withheld
from ledger.added_views import all_views
from ledger.concepts import LOAD_PATHS, Concept
from ledger.days import Day, loaded_at, snapshot_of
from ledger.derived.loads import hidden_names, hiding_in, schema_of, silo_counts
from lines.models import Commit, Move, Run

_STOPPED = (Run.Status.HELD, Run.Status.FAILED, Run.Status.REJECTED, Run.Status.SUPERSEDED)
ONLY_UNDER_THEIR_NAMES = {"mail", "last_login"}
"""The other fields go into names, `has_left` and owners, and so into nearly every view."""


@dataclass(frozen=True)
class Doubt:
    """A reason why the ledger may not be what its systems were."""

    message: str
    line: str = ""
    run: int | None = None


def never_loaded(day: Day, views: Iterable[str]) -> list[str]:
    """A sentence for each input of these views that has no load."""
    known = all_views()
    needs = dict.fromkeys(choices for name in views if name in known for choices in known[name].needs)
    return [
        f"The ledger has no load of {' or '.join(concept.plural for concept in choices)}."
        for choices in needs
        if not any(day.loads_of(concept) for concept in choices)
    ]


def loads_behind(day: Day, concepts: Collection[Concept]) -> list[Move]:
    return [move for move in day.loads if LOAD_PATHS[move.path] in concepts]


def doubts(day: Day, concepts: Collection[Concept]) -> list[Doubt]:
    """About the loads of these concepts, as things stood at the day's moment."""

    def source(move: Move) -> tuple[str, str]:
        return move.commit.line_id, move.commit.scope

    loads = sorted(loads_behind(day, concepts), key=source)
    found = [doubt for _, own in groupby(loads, source) for doubt in _of_a_line(day, list(own))]
    found += [Doubt(NARROWED)] if day.hidden_silos else []
    found += _of_hidden_values(day, concepts)
    return [*found, *_of_rules(day)] if Concept.ACCOUNT in concepts and Concept.IDENTITY in concepts else found


def require_nothing_taken_as_empty(day: Day, concepts: Collection[Concept], sql: str) -> None:
    """For a line, which would store and deliver the wrong answer that a person is only warned of."""
    for concept, name, is_matched_by in _missed_values(day, concepts):
        if is_matched_by or name not in ONLY_UNDER_THEIR_NAMES or _may_read(sql, name):
            raise Withheld(f'The "{name}" of {concept.plural} is sensitive, and the query may depend on it.')


def _may_read(sql: str, name: str) -> bool:
    from lines.sensitive.sql import use_of  # sqlglot takes long to import.

    use = use_of(sql)
    return use.has_star or use.reads_unnamed or name in map(str.lower, use.names)


def _of_hidden_values(day: Day, concepts: Collection[Concept]) -> Iterator[Doubt]:
    for concept, name, is_matched_by in _missed_values(day, concepts):
        hidden = f'The "{name}" of {concept.plural} is sensitive, and hidden from you'
        if is_matched_by:
            yield Doubt(f"{hidden}. Accounts that a rule matches by it show here as nobody's.")
        else:
            yield Doubt(f"{hidden}. Answers here take it as empty.")


def _missed_values(day: Day, concepts: Collection[Concept]) -> Iterator[tuple[Concept, str, bool]]:
    """The hidden names that change answers, and whether a rule matches by each. Other extras are simply not there."""
    rules = (
        [rule for entry in day.rule_entries.values() for rule in entry.rule_set.rules] if hiding_in(day).marks else []
    )
    for concept in sorted(concepts):
        for name in hidden_names(day, concept):
            is_matched_by = Concept.ACCOUNT in concepts and any(name in rule.attributes(concept) for rule in rules)
            if is_matched_by or name in concept.fields:
                yield concept, name, is_matched_by


def _of_rules(day: Day) -> Iterator[Doubt]:
    """A rule whose attribute is no longer loaded would just match nobody new, or nobody at all."""
    for silo, entry in day.rule_entries.items():
        for place, rule in enumerate(entry.rule_set.rules, 1):
            for concept, within in ((Concept.ACCOUNT, silo), (Concept.IDENTITY, rule.identity_silo)):
                loads = [snapshot_of(move) for move in day.loads_of(concept)]
                schemas = [
                    schema_of(concept, load) for load in loads if not within or within in silo_counts(concept, load)
                ]
                for name in rule.attributes(concept) if schemas else ():
                    if not any(name in schema for schema in schemas):
                        lacked = f'the {concept.plural} are no longer loaded with "{name}"'
                        yield Doubt(
                            f"Matching rule {place} of {silo} cannot work: {lacked}. Change the rule or the line."
                        )


def _of_a_line(day: Day, loads: list[Move]) -> Iterator[Doubt]:
    line, scope = loads[0].commit.line, loads[0].commit.scope
    name = f"{line} ({scope})" if scope else str(line)
    commits = line.commits.filter(scope=scope, kind=Commit.Kind.RUN, at__lte=day.moment)
    last = commits.select_related("run").order_by("at", "pk").last()
    if stopped := _last_stopped(day, loads[0].commit, last):
        run, what = stopped
        yield Doubt(
            f"Run {run.pk} of {name} {what}, so the ledger still has that line’s earlier load.", line.pk, run.pk
        )
    if (
        last
        and last.run
        and (passed := [move for move in loads if move.commit_id < last.pk and _had_no_input(last.run, move)])
    ):
        message = f"Run {last.run.pk} of {name} got no {_plurals(passed)}, so the ledger still has its earlier ones."
        yield Doubt(message, line.pk, last.run.pk)
    if old := [move for move in loads if (day.moment - loaded_at(move)).days > settings.STALE_AFTER_DAYS]:
        oldest = min(map(loaded_at, old))
        age = f"{counted((day.moment - oldest).days, 'day')} {'earlier' if day.date else 'ago'}"
        loaded = f"they were loaded on {timezone.localdate(oldest)}, {age}"
        yield Doubt(f"The {_plurals(old)} of {name} are stale: {loaded}.", line.pk)


def _last_stopped(day: Day, load: Commit, last: Commit | None) -> tuple[Run, str] | None:
    """The newest run since the line's last commit, if it was held or failed."""
    # A run that fails early has no scope yet, so its variables stand in for one.
    alike = (
        Q(scope=load.scope) | Q(scope="", variables=last.run.variables) if last and last.run else Q(scope=load.scope)
    )
    approved_later = Q(committed_at__gt=day.moment, decided_at__isnull=False)
    runs = load.line.runs.filter(alike, Q(status__in=_STOPPED) | approved_later, dry_run=False)
    run = runs.filter(finished_at__lte=day.moment, pk__gt=last.run_id or 0 if last else 0).order_by("pk").last()
    if run is None or (last and not last.run and run.finished_at and run.finished_at < last.at):
        return None
    if run.status == Run.Status.FAILED:
        return run, "failed"
    if run.status == Run.Status.REJECTED and run.decided_at and run.decided_at <= day.moment:
        return run, "was rejected"
    return run, "is held" if run.status == Run.Status.HELD and not day.date else "was held"


def _had_no_input(run: Run, load: Move) -> bool:
    return run.change_sets.filter(path=load.path, new=0, changed=0, deleted=0, unchanged=0).exists()


def _plurals(loads: list[Move]) -> str:
    return listed(LOAD_PATHS[move.path].plural for move in loads)
