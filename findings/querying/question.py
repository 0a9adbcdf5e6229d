"""A check's query on one day of the ledger: what it rests on, why it cannot be trusted, and its answer."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import cache, cached_property, partial

from django.conf import settings
from django.utils import timezone

from collectorweb.declarations.wording import counted, listed
from findings.declaration import CheckDefinition
from findings.querying.coverage import has_values, ignored_silos
from findings.querying.readable import EARLIER, FOUND_BEFORE, as_earlier, earlier_than, found_before
from findings.querying.rows import Answer
from findings.querying.statements import BuiltinStatement, Statement
from ledger.asking import sandbox
from ledger.asking.child import Request, answer
from ledger.asking.confined import Prepared, QueryFault
from ledger.concepts import LOAD_PATHS, Concept
from ledger.days import loaded_at, snapshot_of
from ledger.derived.loads import silo_counts
from ledger.derived.recipes import concepts_behind
from ledger.derived.tables import TABLES
from ledger.engine import Relations
from ledger.reading import Ledger
from ledger.trust import doubts, loads_behind, never_loaded
from lines.models import Commit, Move

MAX_FINDINGS = 250_000
_SECONDS_IF_BUILT_IN = 300
_MAP_IT = "Map that in a ledger target and see that it has values, or switch the check off."
_NOBODY_IS_LINKED = (
    "No account is linked to a person. Give the silos matching rules, or map the accounts' identity in a ledger target."
)
_OWNERS_VIEWS = {"user": [], "manager": ["identities"], "application_owner": ["application_owners", "permissions"]}


class Question:
    """Raises `QueryFault`, and what a `Ledger` raises."""

    def __init__(self, definition: CheckDefinition, ledger: Ledger, builtin: bool = False) -> None:
        """The SQL of a `builtin` check is the product's own, and so needs no process apart."""
        self.definition = definition
        self.ledger = ledger
        self._builtin = builtin
        self._statement = (BuiltinStatement if builtin else Statement)(definition)
        self._named = self._statement.views
        self._earlier_views = [name.removeprefix(EARLIER) for name in self._named if name.startswith(EARLIER)]
        self.views = ledger.behind([*self._named, *self._earlier_views])
        """With the derived tables behind them."""

    def on(self, ledger: Ledger) -> "Question":
        return Question(self.definition, ledger, self._builtin)

    @cached_property
    def concepts(self) -> set[Concept]:
        return set(Concept) if "loads" in self.views else _concepts_behind(self.views)

    @property
    def loads(self) -> list[Move]:
        return loads_behind(self.ledger, self.concepts)

    @cached_property
    def tables(self) -> list[str]:
        """The derived tables from which anything is stored, the owners' names included."""
        names = self.ledger.behind([*self.views, *_OWNERS_VIEWS[self.definition.owner]])
        return [name for name in names if name in TABLES]

    def reads_encrypted(self) -> bool:
        if self._earlier_views and self._earlier.is_encrypted(self._earlier.behind(self._earlier_views)):
            return True
        return self.ledger.is_encrypted(self.tables)

    def missing(self) -> list[str]:
        """The inputs without which an answer would mean nothing."""
        if absent := never_loaded(
            self.ledger, [name for name in self.views if name not in self.definition.can_do_without]
        ):
            return absent
        lacking = [need for need in self.definition.needs if not any(has_values(self.ledger, need).values())]
        others = [need.replace(".", " with their ", 1) for need in lacking if need != "accounts.identity"]
        links = [_NOBODY_IS_LINKED] if "accounts.identity" in lacking else []
        return [*links, f"The ledger has no load of {listed(others)}. {_MAP_IT}"] if others else links

    def stale(self) -> list[str]:
        own = self.definition.stale_after_days
        most = settings.STALE_AFTER_DAYS if own is None else own
        old = [move for move in self.loads if (self.ledger.moment - _read_at(move)).days > most]
        old = sorted((move for move in old if not self._ignores(move)), key=_read_at, reverse=True)
        days = {move.commit.line_id: timezone.localdate(_read_at(move)) for move in old}
        limit = f"more than {counted(most, 'day')} earlier"
        return [f'The load of "{line}" is stale: it was made on {day}, {limit}.' for line, day in sorted(days.items())]

    def warnings(self) -> list[str]:
        """Such as that a rule names something unknown, or that a matching rule's attribute is no longer loaded."""
        has_rules = self.ledger.has_owner_entries
        of_rules = (
            [doubt.message for doubt in doubts(self.ledger, self.concepts) if not doubt.line] if has_rules else []
        )
        first = ["There is no earlier load to compare with yet."] if self._has_no_earlier_load() else []
        return [*self.ledger.view_warnings(self.views), *of_rules, *first]

    def may_read(self, concept: Concept, attribute: str) -> bool:
        """Whether its rows may depend on a field or an extra attribute of a load."""
        rules = [rule for entry in self.ledger.rule_entries.values() for rule in entry.rule_set.rules]
        own = [*concept.fields, *(field.silo_attribute for field in concept.references)]
        if attribute in own or any(attribute in rule.attributes(concept) for rule in rules):
            return True
        if concept is Concept.APPLICATION and attribute.lower() == "owner":
            return True
        if not attribute.isidentifier():
            return True  # Such as a record's aliases, or a name that SQL may spell otherwise.
        words = " ".join([self.definition.sql, *self.definition.key])
        return bool(re.search(rf"{attribute}\b|\bcolumns\s*\(", words, re.IGNORECASE))

    def answer(self) -> Answer:
        seconds = _SECONDS_IF_BUILT_IN if self._builtin else sandbox.TIME_LIMIT_SECONDS
        request = Request(self._prepared(), 0, MAX_FINDINGS, seconds, MAX_FINDINGS, sandbox.MAX_BYTES)
        if self._builtin:
            lines: list[bytes] = []
            summary = answer(request, lines.append)
        else:
            lines, summary = sandbox.answer_apart(request)
        if summary["count"] > MAX_FINDINGS:
            raise QueryFault(f"It gives more than the limit of {MAX_FINDINGS:,} findings. Narrow it.")
        return Answer(self.definition, summary["columns"], lines)

    def _prepared(self) -> Prepared:
        sql, macros, values = self._statement.bound(timezone.localtime(self.ledger.moment))
        parts = [self.ledger.relations(self._named)]
        if self._earlier_views:
            parts.append(as_earlier(self._earlier.relations(self._earlier_views), self._earlier_views))
        if FOUND_BEFORE in self._named:
            parts.append(found_before(self.definition.id, self.ledger))
        relations = Relations()
        for part in parts:
            relations.tables |= part.tables
            relations.views |= part.views
        return Prepared(sql, relations, timezone.get_current_timezone_name(), self.reads_encrypted(), macros, values)

    @cached_property
    def _earlier(self) -> Ledger:
        return self.ledger.made_once(_earlier_days)(self.definition.days_back)

    def _ignores(self, load: Move) -> bool:
        if LOAD_PATHS[load.path] is not Concept.ACCOUNT or not (ignored := ignored_silos(self.definition)):
            return False
        return silo_counts(Concept.ACCOUNT, snapshot_of(load)).keys() <= ignored

    def _has_no_earlier_load(self) -> bool:
        """Whether the earlier views would only stand in for one with today's loads."""
        if not self._earlier_views:
            return False
        concepts = _concepts_behind(self.ledger.behind(self._earlier_views))
        loads = loads_behind(self._earlier, concepts)
        return loads == loads_behind(self.ledger, concepts) and all(
            move.commit.at > self._earlier.moment for move in loads
        )


def _read_at(load: Move) -> datetime:
    """Approving a held run makes its data no fresher."""
    run = load.commit.run if load.commit.kind == Commit.Kind.RUN else None
    return min(loaded_at(load), run.started_at) if run and run.decided_at and run.started_at else loaded_at(load)


def _concepts_behind(names: list[str]) -> set[Concept]:
    return {concept for name in names if name in TABLES for concept in concepts_behind(name)}


def _earlier_days(ledger: Ledger) -> Callable[[int], Ledger]:
    return cache(partial(earlier_than, ledger))
