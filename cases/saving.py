"""Changes to the cases of a line."""

import json
from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction

from cases.declaration import MAX_CASE_CHARACTERS, MAX_CASES, Case
from cases.documents import case_data
from cases.models import StoredCase
from collectorweb.audit import AuditKind, record
from collectorweb.errors import Refused
from lines.models import Line


class ChangedMeanwhile(Refused):
    def __init__(self, stored: StoredCase) -> None:
        super().__init__(f"{stored.edited_by or 'The command line'} has changed this case meanwhile.")
        self.stored = stored


def rows_of(line_id: str) -> list[StoredCase]:
    """In the order of their names, which is the same on every database."""
    rows = StoredCase.objects.filter(line=line_id).select_related("edited_by")
    return sorted(rows, key=lambda row: (row.name.casefold(), row.name))


def stored_cases(line_id: str) -> list[Case]:
    return [row.case for row in rows_of(line_id)]


@transaction.atomic
def save_case(line: Line, case: Case, user: User | None, pk: int | None = None, seen: str = "") -> StoredCase:
    """Adds a case, or changes the one with `pk` if its stamp is `seen`. One that was deleted meanwhile is added."""
    line.lock()
    stored = line.cases.filter(pk=pk).first() if pk else None
    if stored and stored.stamp != seen:
        raise ChangedMeanwhile(stored)
    others = line.cases.exclude(pk=stored.pk) if stored else line.cases.all()
    if others.filter(name=case.name).exists():
        raise Refused(f'The line already has a case "{case.name}". Choose another name.')
    _require_room(others.count() + 1)
    stored = stored or StoredCase(line=line)
    _store(stored, case, user)
    return stored


@transaction.atomic
def replace_cases(line: Line, cases: Iterable[Case], user: User | None, *, keep_others: bool = False) -> bool:
    """Says whether anything changed."""
    line.lock()
    rows, cases = {row.name: row for row in line.cases.all()}, list(cases)
    others = [rows[name] for name in rows.keys() - {case.name for case in cases}]
    _require_room(len(cases) + len(others) * keep_others)
    stored = [_store(rows.get(case.name) or StoredCase(line=line), case, user) for case in cases]
    for row in () if keep_others else others:
        delete_case(row)
    return any(stored) or bool(others and not keep_others)


@transaction.atomic
def switch_case(stored: StoredCase, off: bool, user: User) -> None:
    stored.line.lock()
    if current := StoredCase.objects.filter(pk=stored.pk).first():
        _store(current, current.case.model_copy(update={"off": off}), user)


@transaction.atomic
def delete_case(stored: StoredCase) -> None:
    record(AuditKind.SETTING, "deleted a case of the line", stored.line, details=stored.name)
    stored.delete()


def _require_room(count: int) -> None:
    if count > MAX_CASES:
        raise Refused(f"A line has at most {MAX_CASES} cases. Delete one first.")


def _store(stored: StoredCase, case: Case, user: User | None) -> bool:
    text = json.dumps(case_data(case), ensure_ascii=False)
    if len(text) > MAX_CASE_CHARACTERS:
        raise Refused(f'The case "{case.name}" is over the limit of {MAX_CASE_CHARACTERS:,} characters.')
    if text == stored.text:
        return False
    deed = "added" if stored.pk is None else "switched off" if case.off and not stored.case.off else "changed"
    stored.name, stored.text, stored.edited_by = case.name, text, user
    stored.save()
    record(AuditKind.SETTING, f"{deed} a case of the line", stored.line, details=case.name)
    return True
