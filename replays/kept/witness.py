"""Notes what comes of a run at its targets and its ending point, which the run's own tables do not say."""

import hashlib
import json
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from lines.components.sources.attributes import Piece
from lines.engine.batch import POSITION, Batch, concat
from lines.engine.context import Output, RunContext
from lines.engine.declaration import Component
from lines.engine.intake import Intake
from lines.engine.step import Plan, Step
from replays.kept.frames import frame_of_piece
from replays.kept.manifest import Outflow
from replays.kept.recording import Recorder
from replays.kept.requests import settings_without

if TYPE_CHECKING:
    from connections.fulfilment import Wish

_FRAME_RECORDS = 16_384
_FRAME_BYTES = 8 << 20
_FRAME_BATCHES = 1_000


class Kind(StrEnum):
    TARGET = "target"
    WISHES = "wishes"
    END = "end"


class Witness(Intake, ABC):
    """A run and its replay have one each, so that the two can be compared."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._tracks: dict[tuple[str, Kind], _Track] = {}

    def expect(self, plan: Plan) -> None:
        """Notes every target, as it says something when one gets no record."""
        for step in _targets(plan):
            self._track(step, Kind.TARGET)
        if end := plan.steps.get(plan.line.definition.end):
            self._track(end, Kind.END)

    def reached(self, step: Step, batch: Batch) -> None:
        if self._keeps(step) and not step.component.load_path():  # A load is compared as a base is.
            self._track(step, Kind.TARGET).add(batch)

    def wished(self, step: Step, batch: Batch, wishes: Sequence[tuple[int, "Wish"]]) -> None:
        if not (wishes and self._keeps(step)):
            return
        rows = np.array([row for row, _ in wishes])
        texts = {
            "action": [str(wish.action) for _, wish in wishes],
            "entry": [wish.entry for _, wish in wishes],
            "member": [wish.member or None for _, wish in wishes],
            "values": [_as_json(wish.values) for _, wish in wishes],
            "details": [_as_json(wish.details) for _, wish in wishes],
            "damaged": ["yes" if damaged else None for damaged in batch.damaged[rows]],
        }
        columns = {name: pa.array(values, pa.string()) for name, values in texts.items()}
        self._track(step, Kind.WISHES).add(Batch(columns, {POSITION: batch.hidden[POSITION].take(rows)}))

    def ended(self, step: Step, batch: Batch) -> None:
        if self._keeps(step):
            self._track(step, Kind.END).add(batch)

    def outflows(self, context: RunContext) -> list[Outflow]:
        """Waits until all is written. The run's outputs must still be staged."""
        for track in self._tracks.values():
            track.flush()
        for output in context.outputs:
            if track_of_it := self._tracks.get((output.component, Kind.TARGET)):
                track_of_it.outflow.outputs.append(_described(output, track_of_it.header))
        self.recorder.finish()
        for track in self._tracks.values():
            track.outflow.content = track.recording.digest
        return [track.outflow for track in self._tracks.values()]

    @abstractmethod
    def _keeps(self, step: Step) -> bool:
        """Whether what this step does is to be noted."""

    def _track(self, step: Step, kind: Kind) -> "_Track":
        if (step.path, kind) not in self._tracks:
            self._tracks[step.path, kind] = _Track(step, kind, self.recorder)
        return self._tracks[step.path, kind]


class _Track:
    """Gathers small batches, so that a line that runs one record at a time writes few frames."""

    def __init__(self, step: Step, kind: Kind, recorder: Recorder) -> None:
        settings = settings_without(step.component, Component.model_fields) if kind is Kind.TARGET else {}
        self.outflow = Outflow(step.path, kind, step.component.type, settings, step.line.zone.name)
        self.recording = recorder.recording()
        writes_all = (
            not (step.run.checking or settings.get("columns")) and "columns" in type(step.component).model_fields
        )
        self.header = step.incoming.names if writes_all else []
        """All that a file or table with no record would hold."""
        self._places = step.run.places
        self._waiting: list[Batch] = []
        self._shape: list[tuple[str, pa.DataType]] = []
        self._records = self._bytes = 0

    def add(self, batch: Batch) -> None:
        shape = [(name, column.type) for name, column in batch.columns.items()]
        if shape != self._shape:
            self.flush()
            self._shape = shape
        self.outflow.records += len(batch)
        self._waiting.append(Batch(batch.columns, {POSITION: batch.hidden[POSITION]}))
        self._records += len(batch)
        if len(batch) > 1:  # Measuring one record costs more than keeping it.
            self._bytes += batch.nbytes
        if self._records >= _FRAME_RECORDS or self._bytes >= _FRAME_BYTES or len(self._waiting) >= _FRAME_BATCHES:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        self._records = self._bytes = 0
        if waiting:
            self.recording.add(lambda: frame_of_piece(Piece(concat(waiting)), self._places))


def _targets(plan: Plan) -> Iterator[Step]:
    for step in plan.steps.values():
        if step.component.family == "target" and not step.component.load_path():
            yield step
        if hasattr(step, "called"):
            yield from _targets(step.called)


def _as_json(value: Any) -> str | None:
    return json.dumps(dict(value), ensure_ascii=False, sort_keys=True) if value else None


def _described(output: Output, header: list[str]) -> dict[str, Any]:
    details = {name: value for name, value in output.details.items() if name != "folder"}
    described = json.dumps(
        [output.kind, details, _fingerprint(output), [] if output.records else header], sort_keys=True
    )
    return {"label": output.label, "records": output.records, "digest": hashlib.sha256(described.encode()).hexdigest()}


def _fingerprint(output: Output) -> object:
    """Of what is staged. A workbook or an encrypted table is never the same twice, but follows from its records."""
    if output.kind != "file" or not output.staged or str(output.details["name"]).lower().endswith(".xlsx"):
        return None
    if output.staged.suffix == ".zip":
        with zipfile.ZipFile(output.staged) as archive:
            return [(member.CRC, member.file_size) for member in archive.infolist()]
    with output.staged.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
