"""Brings a check's findings in line with its answer."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from django.utils import timezone

from collectorweb.declarations.wording import listed
from findings.added import STORED_VIEWS
from findings.history import Changes, Row, insert
from findings.judging.verdicts import Verdict, verdicts
from findings.models import Check, Event, Finding, Mark, RuleTable, State, Subject
from findings.models.findings import UNRESOLVED
from findings.querying.owners import gone_among, owners_of
from findings.querying.question import Question
from findings.querying.rows import Found
from findings.waivers import worse_columns
from ledger.concepts import LOAD_PATHS
from ledger.days import snapshot_of
from ledger.derived.loads import silo_counts
from lines.models import Commit

Kind = Event.Kind
Item = TypeVar("Item")

_AT_ONCE = 900
"""An older SQLite takes no more than 999 values in a statement."""
_TOLD = ("facts", "severity", "sentence", "silo", "record_id", "identity_silo", "identity")


class Recording:
    """Making one asks the ledger, which takes time. `steps` only touches the database."""

    def __init__(self, check: Check, question: Question) -> None:
        self._check, self._definition, self._revision = check, question.definition, check.current
        self._now = question.ledger.moment
        self._due_on = timezone.localdate(self._now) + timedelta(days=self._definition.days_to_fix)
        self._changes = Changes(self._now, revision=self._revision)
        self._counts = Counter[Kind]()
        self.answer = question.answer()
        self._owners = owners_of(self._definition, question.ledger, self.answer)
        by_manager = self._definition.owner == "manager" and self.answer.people
        self._gone = gone_among(question.ledger, set(self.answer.people.values())) if by_manager else set()
        self._verdicts = self._judge_the_absent(question)
        self._why_withdrawn = self._cause_besides_loads(question)
        by_runs = [move for move in question.loads if move.commit.kind == Commit.Kind.RUN]
        news = sorted((move for move in by_runs if move.pk > check.shown_through), key=lambda move: -move.pk)
        self._new_runs = [(move.commit.run_id, silo_counts(LOAD_PATHS[move.path], snapshot_of(move))) for move in news]

    def steps(self, through: int) -> Iterator[None]:
        """Writes a part before each yield, with the check locked. The next evaluation does what is left undone."""
        known, changed = set(), []
        stored = self._check.findings.values_list("pk", "key", "state", "digest", "not_checked", "opened_at")
        for number, key, state, digest, not_checked, opened_at in list(stored):
            if key in self.answer:
                known.add(key)
                if state not in UNRESOLVED or not_checked or digest != self._digest(key):
                    changed.append(number)
            elif state in UNRESOLVED:
                self._record_absence(number, self._verdicts[key], not_checked, opened_at)
        self._changes.write()
        Check.objects.filter(pk=self._check.pk).update(shown_through=through)
        for numbers in _in_parts(changed):
            yield
            self._update(list(Finding.objects.filter(pk__in=numbers).select_related("waiver")))
        for keys in _in_parts([key for key in self.answer if key not in known]):
            yield
            self._open(keys)

    def counts(self) -> dict[str, int]:
        """As the fields of an `Evaluation`."""
        counts = self._counts
        opened = counts[Kind.OPENED] + counts[Kind.REOPENED] + counts[Kind.RESTORED]
        closed = {"fixed": counts[Kind.FIXED], "withdrawn": counts[Kind.WITHDRAWN]}
        return {"found": len(self.answer), "opened": opened, **closed}

    def _judge_the_absent(self, question: Question) -> dict[str, Verdict]:
        absent: dict[int, set[str]] = defaultdict(set)
        for key, through in self._check.findings.filter(state__in=UNRESOLVED).values_list("key", "shown_through"):
            if key not in self.answer:
                absent[through or self._check.shown_through].add(key)
        found: dict[str, Verdict] = {}
        for through, keys in absent.items():
            found |= verdicts(question, self.answer, through, keys)
        return found

    def _cause_besides_loads(self, question: Question) -> str:
        if not any(verdict.kind == Kind.WITHDRAWN for verdict in self._verdicts.values()):
            return ""
        last = self._check.evaluations.filter(not_checked="").select_related("revision").first()
        last = last or self._check.evaluations.select_related("revision").last()
        causes = []
        if last and last.revision.hash != self._revision.hash:
            causes.append("the check was changed")
        if last and "privileged" in question.views and Mark.objects.filter(removed_at__gte=last.at).exists():
            causes.append("a mark was removed")
        if last and "duty_rules" in question.views and RuleTable.objects.filter(created_at__gte=last.at).exists():
            causes.append("the rules were changed")
        causes += [STORED_VIEWS[name].cause for name in question.views if name in STORED_VIEWS]
        entry = question.ledger.last_owner_entry
        if last and entry and entry.at >= last.at:
            causes.append("a reviewer or a matching rule said whose account it is")
        cause = " or because ".join(causes) or "time passed"
        return f"No load put it right. The check no longer finds it, because {cause}."

    def _record_absence(self, number: int, verdict: Verdict, not_checked: str, opened_at: datetime) -> None:
        self._counts[verdict.kind] += 1
        if verdict.kind == Kind.FIXED:
            self._changes.close(number, Kind.FIXED, verdict.text, verdict.run, opened_at=opened_at)
        elif verdict.kind == Kind.WITHDRAWN:
            self._changes.close(number, Kind.WITHDRAWN, verdict.text or self._why_withdrawn)
        elif verdict.text != not_checked:
            since = {} if not_checked else {"shown_through": self._check.shown_through}
            self._changes.change(number, Kind.NOT_CHECKED, {"not_checked": verdict.text, **since}, verdict.text)

    def _open(self, keys: Sequence[str]) -> None:
        found = {key: self.answer[key] for key in keys}
        start = {"of_check_id": self._check.pk, "state": State.OPEN, "first_opened_at": self._now, "assigned": False}
        start |= {"opened_at": self._now, "reopened": 0, "due_on": self._due_on, "not_checked": ""}
        rows = {
            key: {"key": key, "digest": self._digest(key), **start, **vars(found[key]), **self._owners[key]._asdict()}
            for key in keys
        }
        insert(Finding, list(rows.values()))
        numbers = dict(Finding.objects.filter(of_check=self._check, key__in=keys).values_list("key", "pk"))
        for key, row in rows.items():
            self._changes.note(numbers[key], Kind.OPENED, row, run_id=self._run_that_shows(found[key]))
        _insert_subjects({numbers[key]: found[key] for key in keys})
        self._counts[Kind.OPENED] += len(keys)
        self._changes.write()

    def _update(self, findings: list[Finding]) -> None:
        with_other_access = {}
        for finding in findings:
            found = self.answer[finding.key]
            values = {name: value for name, value in vars(found).items() if value != getattr(finding, name)}
            self._changes.update(finding.pk, digest=self._digest(finding.key), **values)
            if finding.state in UNRESOLVED:
                self._record_change(finding, found, values)
            else:
                self._record_return(finding, found, values)
            self._record_owner(finding)
            if found.facts.get("access") != finding.facts.get("access"):
                with_other_access[finding.pk] = found
        Subject.objects.filter(finding__in=with_other_access).delete()
        _insert_subjects(with_other_access)
        self._changes.write()

    def _record_change(self, finding: Finding, found: Found, values: Row) -> None:
        if finding.not_checked or any(name in values for name in _TOLD):
            names = [name for name, value in found.facts.items() if value != finding.facts.get(name)]
            text = f"Changed: {listed(names)}." if names else "The check was changed."
            text = "The loads show it again." if finding.not_checked else text
            values = values | {"not_checked": "", "shown_through": None}
            self._changes.change(finding.pk, Kind.CHANGED, values, text, run_id=self._run_that_shows(found))
        if finding.state == State.WAIVED and (worse := self._worse(finding, found)):
            self._changes.end_waiver(finding.pk, f"It is worse than what was waived, in: {listed(worse)}.")

    def _record_return(self, finding: Finding, found: Found, values: Row) -> None:
        values = values | {"state": State.OPEN, "closed_at": None, "fixed_by_id": None}
        kind = Kind.REOPENED if finding.state == State.FIXED else Kind.RESTORED
        if kind == Kind.REOPENED:
            values |= {"opened_at": self._now, "due_on": self._due_on, "reopened": finding.reopened + 1}
        waiver = finding.waiver
        if waiver and waiver.until >= timezone.localdate(self._now) and not self._worse(finding, found):
            values |= {"state": State.WAIVED, "waiver_id": waiver.pk}
        else:
            values |= {"waiver_id": None, "waived_facts": None}
        self._changes.change(finding.pk, kind, values, run_id=self._run_that_shows(found))
        self._counts[kind] += 1

    def _record_owner(self, finding: Finding) -> None:
        owner = self._owners[finding.key]
        # Once HR has dropped a leaver, only the finding remembers their manager.
        stays = finding.owner_identity and self.answer.people.get(finding.key) in self._gone
        if finding.assigned or stays:
            return
        if owner.owner_name != finding.owner_name:
            text = f"The owner is {owner.owner_name}." if owner.owner_name else "It has no owner any more."
            self._changes.change(finding.pk, Kind.ASSIGNED, owner._asdict(), text)
        else:
            self._changes.update(finding.pk, **owner._asdict())

    def _worse(self, finding: Finding, found: Found) -> list[str]:
        worse = worse_columns(finding.waived_facts or {}, found.facts, self._definition.worse_when)
        return ["severity", *worse] if found.severity > finding.severity else worse

    def _digest(self, key: str) -> str:
        parts = self.answer.lines[key] + repr((self._revision.hash, *self._owners[key])).encode()
        return hashlib.blake2b(parts, digest_size=16).hexdigest()

    def _run_that_shows(self, found: Found) -> int | None:
        """Of those since the last answer, the newest that loaded a silo of its access, or its own, or any."""
        of_access = {silo for _, silo, _ in found.subjects()}
        for wanted in (of_access, {found.silo}):
            for run, silos in self._new_runs:
                if not wanted.isdisjoint(silos):
                    return run
        return self._new_runs[0][0] if self._new_runs else None


def _insert_subjects(found: dict[int, Found]) -> None:
    rows = [
        {"finding_id": number, "concept": concept, "silo": silo, "record_id": record_id}
        for number, each in found.items()
        for concept, silo, record_id in sorted(each.subjects())
    ]
    insert(Subject, rows)


def _in_parts(items: list[Item]) -> Iterator[list[Item]]:
    return (items[start : start + _AT_ONCE] for start in range(0, len(items), _AT_ONCE))
