"""What the checks are told: which access is privileged, and which must not be held together."""

from typing import Annotated, Literal

from django.db.models import QuerySet
from pydantic import Field, StringConstraints

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled
from collectorweb.declarations.wording import listed
from configuration.documents import FORMAT, Data, Document, canonical, invalid, validated
from configuration.kinds.base import Kind, Step
from findings import marks, rules
from findings.models import Mark
from ledger.reading import Ledger

_Cell = Annotated[str, StringConstraints(strip_whitespace=True, max_length=rules.MAX_CELL_CHARACTERS)]


class MarkSettings(Declaration, title="Mark"):
    """A group or permission that is privileged."""

    silo: Annotated[str, Filled]
    """The silo that has it."""
    kind: Literal["group", "permission"]
    """What it is."""
    id: Annotated[str, Filled]
    """Its id in the ledger."""
    name: str = ""
    """What lists call it."""
    reason: Annotated[str, StringConstraints(max_length=marks.MAX_REASON_CHARACTERS)] = ""
    """Why it is privileged."""


class MarkFile(Document, title="Privileged access"):
    """The groups and permissions whose holders the checks watch."""

    marks: list[MarkSettings] = Field([], max_length=2_000)
    """All that there are. Their order does not count."""


class Marks(Kind):
    key = "privileged"
    label = "Privileged access"
    noun = "the marks of privileged access"
    declaration = MarkFile
    models = ("findings.Mark",)
    removal = "Clear"
    affects_checks = True

    def stored(self, name: str) -> Data:
        return _mark_document([_settings_of(mark) for mark in marks.current()])

    def is_blank(self, document: Data) -> bool:
        return not document["marks"]

    def read(self, data: Data) -> Data:
        file, seen = validated(MarkFile, data), set()
        for place, mark in enumerate(file.marks):
            if _record_of(mark) in seen:
                raise invalid("An earlier mark names the same record. Remove one.", "marks", place)
            seen.add(_record_of(mark))
        return _mark_document(file.marks)

    def rows(self, name: str) -> QuerySet[Mark]:
        return marks.current()

    def write(self, step: Step) -> None:
        """A mark is never changed or deleted, as evidence packs tell what was privileged when."""
        wanted = {MarkSettings.model_validate(data) for data in step.document["marks"]}
        stored = {_settings_of(mark): mark for mark in marks.current()}
        for settings, mark in stored.items():
            if settings not in wanted:
                marks.unmark(None, mark)
        for each in sorted(wanted - stored.keys(), key=_record_of):
            name = each.name or each.id
            Mark.objects.create(concept=each.kind, silo=each.silo, record_id=each.id, name=name, reason=each.reason)
        if (ledger := Ledger.at()).loads and (unknown := marks.unknown(ledger)):
            step.warnings.append(f"The ledger has no record for {listed(map(str, unknown))}, so nobody holds that.")

    def remove(self, step: Step) -> None:
        for mark in marks.current():
            marks.unmark(None, mark)


def _record_of(mark: MarkSettings) -> tuple[str, str, str]:
    return mark.silo, mark.kind, mark.id


def _settings_of(mark: Mark) -> MarkSettings:
    name = "" if mark.name == mark.record_id else mark.name
    data = {"silo": mark.silo, "kind": mark.concept, "id": mark.record_id, "name": name, "reason": mark.reason}
    return MarkSettings.model_validate(data)


def _mark_document(found: list[MarkSettings]) -> Data:
    tidied = [mark.model_copy(update={"name": ""}) if mark.name == mark.id else mark for mark in found]
    return {"format": FORMAT, "marks": canonical(sorted(tidied, key=_record_of))}


class DutyRow(Declaration, title="Row"):
    """Puts a group or permission on one side of a rule. Whoever holds something of every side breaks the rule."""

    rule: Annotated[_Cell, Filled]
    """The rule's name."""
    side: _Cell = ""
    """Rows that name the same side are alternatives. If empty, the row is a side of its own."""
    access: Annotated[_Cell, Filled]
    """The id or name of a group or permission."""
    kind: Literal["", "group", "permission"] = ""
    """If empty, either."""
    silo: _Cell = ""
    """If empty, any."""
    severity: Literal["", "low", "medium", "high", "critical"] = ""
    """If empty, that of the check."""
    reason: _Cell = ""
    """Why the sides must be kept apart."""


class DutyFile(Document, title="Separation of duties"):
    """What must not be held together."""

    rows: list[DutyRow] = Field([], max_length=rules.MAX_ROWS)
    """The whole table."""


class DutyRules(Kind):
    key = "separation-of-duties"
    label = "Separation of duties"
    noun = "the rules on separation of duties"
    declaration = DutyFile
    models = ("findings.RuleTable",)
    removal = "Clear"
    affects_checks = True

    def stored(self, name: str) -> Data:
        table = rules.current()
        return self.read({"format": FORMAT, "rows": table.rows if table else []})

    def is_blank(self, document: Data) -> bool:
        return not document["rows"]

    def read(self, data: Data) -> Data:
        return {"format": FORMAT, "rows": canonical(list(dict.fromkeys(validated(DutyFile, data).rows)))}

    def editor(self, name: str) -> str:
        table = rules.current()
        return str(table.author or "") if table else ""

    def write(self, step: Step) -> None:
        rules.save_rules(None, step.document["rows"], f"{self.key}.yaml")

    def remove(self, step: Step) -> None:
        rules.save_rules(None, [])
