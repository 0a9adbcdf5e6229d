"""What a new case starts from."""

from collections.abc import Sequence

import yaml
from django.contrib.auth.models import User

from cases.declaration import Case, Given, Night
from cases.documents import case_data, parse_cases
from cases.testing import in_sandbox
from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from lines.components.document import Data, definition_of, to_yaml
from lines.editor.structure import is_source
from lines.models import Line, Run
from lines.starters.catalogue import Starter, starters
from replays.explaining.asking import source_records


def outline_of(line: Line) -> str:
    """A case to fill in."""
    draft = line.draft()
    sources = [item["id"] for item in draft["components"] if is_source(draft, item) and item["type"] != "script_source"]
    inputs = {name: {"rows": [{"id": "1"}]} for name in sources}
    return to_yaml({"name": "What it shows", "nights": [{"inputs": inputs}]}, compact=True)


def with_present_results(user: User, line: Line, case: Case) -> Data:
    """The case as one that the draft passes."""
    definition_of(line.draft())
    return dict(in_sandbox("case_results", line, user, line.draft(), case=case_data(case))["case"])


def from_debug_run(user: User, line: Line, limit: int) -> Data:
    definition_of(line.draft())
    name = f"The first {counted(limit, 'record')}"
    return dict(in_sandbox("case_from_debug", line, user, line.draft(), name=name, limit=limit)["case"])


def from_record(user: User, run: Run, key: Sequence[str], comparison: str) -> Data:
    found = source_records(run, key, comparison)
    if not found.complete:
        raise Refused("The rows that made this record cannot all be told, so no case can be made of it.")
    inputs = {
        path: Given(rows=[dict.fromkeys(found.columns.get(path, ()), "") | row for row in rows])
        if rows
        else Given(rows=[], columns=found.columns.get(path, []))
        for path, rows in found.by_source.items()
    }
    night = Night(as_of=(run.as_of or run.started_at or run.queued_at).isoformat(timespec="seconds"), inputs=inputs)
    known = run.line.draft().get("variables", {})
    variables = {name: value for name, value in run.variables.items() if known.get(name, value) != value}
    name = f"Record {', '.join(key)}"[:200]
    return with_present_results(user, run.line, Case.model_construct(name=name, variables=variables, nights=[night]))


def starter_behind(line: Line) -> Starter | None:
    """The starter whose components the draft still has."""
    own = {(item["id"], item["type"]) for item in line.draft()["components"]}
    for starter in starters():
        components = yaml.safe_load(starter.text)["components"] if starter.cases else None
        if components and own >= {(item["id"], item["type"]) for item in components}:
            return starter
    return None


def cases_of_starter(starter: Starter) -> list[Case]:
    return parse_cases(starter.cases.encode()).cases
