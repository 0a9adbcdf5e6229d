import json
from collections.abc import Generator
from typing import Any, ClassVar, Literal

import pyarrow as pa

from findings.fixing.following import still_wanted, unfinished
from findings.models import Check, Finding, Handover, State
from lines.components.sources.attributes import Piece
from lines.components.sources.base import Input, RecordSource
from lines.engine.batch import POSITION, Batch
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step
from lines.models import Run
from notifications.links import link

_OWN = ("finding", "check", "silo", "id", "identity", "severity", "sentence", "owner", "due_on", "link")
_ACCESS = ("account_silo", "account", "kind", "silo", "id", "name", "through_silo", "through", "path")
_SCHEMA = Schema(
    (*map(Attribute, _OWN), *(Attribute(f"access_{name}", multivalued=True, aligned="access") for name in _ACCESS)),
    sparse=True,
)
_SAMPLE = 200


class FindingSource(RecordSource, title="Findings source"):
    """Reads the open findings that Fix has handed to this line, and whose work is not yet done.

    Each has `finding`, `check`, `silo`, `id`, `identity`, `severity`, `sentence`, `owner`, `due_on` and `link`, the
    access at fault as aligned lists such as `access_name`, and the other columns of its check's query, all as text.
    The editor shows some open findings of the checks that name this line.
    """

    type: Literal["finding_source"]

    icon: ClassVar = "wrench"
    palette_group: ClassVar = "Ledger"

    def open(self, step: Step) -> Input:
        handovers = (
            _of_the_run(int(step.run.run_id)) if step.run.run_id.isdigit() else _examples(step.line.definition.id)
        )
        return _FindingInput(step, [_record(handover) for handover in handovers])

    def expected_schema(self, step: Step) -> Schema:
        seen = super().expected_schema(step)
        return seen if self.query else _SCHEMA.put(*seen)


class _FindingInput(Input):
    label = "The list of findings"

    def __init__(self, step: Step, records: list[dict[str, Any]]) -> None:
        self._step = step
        self._records = records
        others = dict.fromkeys(name for record in records for name in record if name not in _SCHEMA)
        self.schema = _SCHEMA.put(*(Attribute(name, inferred=True) for name in others))

    def pieces(self, most: int | None) -> Generator[Piece]:
        run = self._step.run
        if not self._records:
            run.note("No finding waits for this line. Choose some under Findings, and press Fix.")
        for start in range(0, len(self._records), run.batch_size):
            records = self._records[start : start + run.batch_size]
            columns = {
                item.name: pa.array([record.get(item.name) for record in records], item.arrow_type)
                for item in self.schema
            }
            positions = run.places.positions("findings, record", range(start + 1, start + len(records) + 1))
            yield Piece(Batch(columns, {POSITION: positions}))


def _of_the_run(number: int) -> list[Handover]:
    handed = unfinished(Run.objects.get(pk=number).line_id).filter(fix__run_number__lte=number)
    return list(still_wanted(handed).select_related("finding").order_by("finding"))


def _examples(line_id: str) -> list[Handover]:
    checks = [check for check in Check.objects.select_related("revision") if check.definition.fix_line == line_id]
    findings = Finding.objects.filter(of_check__in=checks, state=State.OPEN).order_by("pk")[:_SAMPLE]
    return [Handover(finding=finding, reopened=finding.reopened) for finding in findings]


def _record(handover: Handover) -> dict[str, Any]:
    finding = handover.finding
    return {
        **{name: _text(value) for name, value in finding.facts.items() if name != "access"},
        **{f"access_{name}": [_text(held.get(name)) or "" for held in finding.access] for name in _ACCESS},
        "finding": handover.record_key,
        "check": finding.of_check_id,
        "silo": finding.silo,
        "id": finding.record_id,
        "identity": finding.identity,
        "severity": finding.get_severity_display(),
        "sentence": finding.sentence,
        "owner": finding.owner_name,
        "due_on": finding.due_on.isoformat(),
        "link": link(finding.get_absolute_url()),
    }


def _text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
