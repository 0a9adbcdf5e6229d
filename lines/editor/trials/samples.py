"""The first records that reach one setting of a draft."""

import json
import time
from contextlib import closing
from dataclasses import dataclass

from collectorweb.declarations.base import Path
from lines.components import component_type
from lines.components.document import Data
from lines.editor.structure import component_in, is_secondary, is_source, source_behind, transition_in, upstream
from lines.editor.trials.sketch import Sketch
from lines.editor.trials.trial import Trial
from lines.engine.batch import Batch, concat
from lines.engine.errors import LineError
from lines.engine.events import Places
from lines.engine.schema import Schema
from lines.engine.sequencer import Sequencer
from lines.engine.tracing import Trace

SAMPLE_RECORDS = 100
_KEPT_SECONDS = 20
_PROBE = "_preview_"


@dataclass(frozen=True)
class Sample:
    records: Batch
    schema: Schema
    places: Places


_last: dict[str, tuple[float, Sample]] = {}
"""Each keystroke asks for the same sample again."""


def sample_at(trial: Trial, subject: str, path: Path) -> Sample:
    """Raises `LineError` if the line cannot run up to there."""
    document = _up_to(trial.document, subject, path)
    key = json.dumps([trial.user.pk, trial.line.server_variables, document])
    if key not in _last or time.monotonic() > _last[key][0]:
        _last.clear()
        sample = _take(trial, document)
        _last[key] = time.monotonic() + _KEPT_SECONDS, sample
    return _last[key][1]


def _take(trial: Trial, document: Data) -> Sample:
    definition = Sketch.of(document).definition if document["start"] else None
    if definition is None:
        raise LineError("No source leads here yet.")
    run = trial.context()
    trace = Trace(SAMPLE_RECORDS, only_samples=True)
    plan = trial.runnable(definition, run, trace)
    batches = [Batch.blank(0).conform(plan.outgoing)]
    with closing(run.events), closing(Sequencer(plan, trace).run()) as leaving:
        for batch in leaving:
            batches.append(batch.conform(plan.outgoing))
            if sum(map(len, batches)) >= SAMPLE_RECORDS:
                break
    return Sample(concat(batches).slice(0, SAMPLE_RECORDS), plan.outgoing, run.places)


def _up_to(document: Data, subject: str, path: Path) -> Data:
    """The part of a line that comes before a setting, with an ending point in its place."""
    kind, _, key = subject.partition(":")
    probe: Data = {"id": _PROBE, "type": "route"}
    if kind == "transition":
        transition = transition_in(document, int(key))
        ways = [{"from": transition["from"], "carries": transition.get("carries", "all")}]
        probe["forward_events"] = True
    elif is_source(document, component := component_in(document, key)):
        ways = []
    else:
        ways = [item for item in document["transitions"] if item["to"] == key and not is_secondary(document, item)]
        if earlier := component_type(component["type"]).settings_before(component, path):
            probe |= {"type": component["type"], **earlier}
    kept = {name for way in ways for name in upstream(document, way["from"])}
    transitions = [item for item in document["transitions"] if item["to"] in kept]
    part = {
        **document,
        "components": [*(item for item in document["components"] if item["id"] in kept), probe],
        "transitions": transitions + [way | {"to": _PROBE} for way in ways],
        "end": _PROBE,
    }
    return part | {"start": source_behind(part, _PROBE)}
