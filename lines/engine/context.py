"""What a run knows, what it asks of the outside, and what it leaves behind."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from collectorweb.declarations.fields import Kind
from connections.files import FileStore, InputFile, Place
from lines.engine.definition import LineDefinition
from lines.engine.errors import Cancelled
from lines.engine.events import EventReport, Places
from lines.engine.intake import Intake
from lines.engine.javascript.analysis import ScriptAnalysis, analyse_script
from lines.engine.javascript.crew import Crew
from lines.engine.javascript.runtime import Runtime
from lines.engine.memory import Memory
from lines.engine.schema import Schema
from lines.engine.tables import TableFile
from lines.engine.zones import Zone

if TYPE_CHECKING:
    from connections.access import Access

BATCH_SIZE = 65_536

_zone_named = cache(Zone)


@dataclass(frozen=True)
class BaseKey:
    """Names a base snapshot of the top line."""

    path: str
    """The filter's path of ids, such as `diff` or `call/diff`."""
    scopes: tuple[str, ...]
    """The scope of each line on that path, the top one first."""


class Host(Protocol):
    """Everything outside the engine. Its methods raise `LineError` for what a run cannot have."""

    def folder(self, connection: str, writing: bool) -> FileStore:
        """The files of a connection, or without one the top line's own."""

    def connection(self, identifier: str) -> "Access":
        """A connection that the line may use."""

    def line(self, line_id: str, revision: str) -> LineDefinition:
        """A line to call: the published revision unless one is named. A run gets the same one each time."""

    def choices(self, kind: Kind) -> list[str]:
        """The names that a setting of this kind may hold."""

    def service(self, name: str) -> Any:
        """What an app has registered for its own components. A run gets the same one each time."""

    def base(self, key: BaseKey) -> TableFile | None:
        """The base snapshot, checked to be whole, or None if there is none."""

    def base_paths(self, scope: str) -> set[str]:
        """The paths of the filters that have a base in this scope of the top line."""

    def last_schema(self, path: str) -> Schema | None:
        """What a source gave in the last run that read it."""


class Gatherer(Protocol):
    """Collects from any number of components and called lines, until the whole run ends."""

    def finish(self) -> None:
        """Called when the top line has ended without an error."""

    def close(self) -> None:
        """Called last, whatever happened."""


@dataclass
class Tally:
    """What one component did in a run."""

    rank: int
    type: str
    name: str
    records_in: int = 0
    records_out: int = 0
    unmatched: int | None = None
    """Of `records_out`, the secondary records that matched nothing, if a transition carries them."""
    seconds: float = 0.0
    crossed: Counter[int] = field(default_factory=Counter)
    """Records per outgoing transition, by its index in the line."""
    schema: Schema | None = None


@dataclass(frozen=True)
class ChangeSet:
    """The outcome of one comparison."""

    key: BaseKey
    counts: dict[str, int]
    changed_attributes: dict[str, int]
    base_records: int | None
    """The size of the base that it was compared with, if there was one."""
    changes: TableFile | None
    next_base: TableFile | None
    """What the commit makes the base, if it moves."""
    disputed_keys: int = 0
    """How many keys were not compared, as their records disagree."""
    settled_keys: int = 0
    """How many had records that disagree, and a winner."""
    former_keys: TableFile | None = None
    """The `KeyPairs` of the records that were matched, though the base has them under another key."""
    lookalikes: TableFile | None = None
    """The `KeyPairs` of the new and deleted records whose keys differ only in leading zeros or letter case."""


class HoldCause(StrEnum):
    """What the comparison itself knows of why it holds."""

    GROUP = "group"
    KEY_FORM = "key form"
    KEY_CHANGE = "key change"
    ENCODING = "encoding"
    UPGRADE = "upgrade"


@dataclass(frozen=True)
class Hold:
    """Why a comparison wants a person to look before the run commits."""

    path: str
    reason: str
    cause: HoldCause | None = None


@dataclass(frozen=True)
class Output:
    """What a target has finished, to be delivered after the commit."""

    component: str
    kind: str
    """Chooses how it is delivered."""
    label: str
    """Where it goes, for people."""
    records: int
    details: Mapping[str, Any]
    """What its delivery needs to know, as JSON."""
    staged: Path | None = None


@dataclass
class RunContext:
    host: Host
    folder: Path
    """Takes the run's tables."""
    spill: Path
    """Takes files that go with the run."""
    as_of: datetime
    run_id: str = ""
    batch_size: int = BATCH_SIZE
    log: Callable[[str], None] = lambda text: None
    compiles: bool = True
    """Common macros, conditions and patterns may run on whole columns. Results are the same either way."""
    checking: bool = False
    """The line is only being checked, so no record will be read."""
    dry: bool = False
    """The run will never commit, so nothing that it prepares is delivered or applied."""
    partial: bool = False
    """Only some of the input is run, so a record that does not come is not deleted."""
    key: bytes | None = field(default=None, repr=False)
    cancel: threading.Event = field(default_factory=threading.Event)
    intake: Intake = field(default_factory=Intake)

    places: Places = field(default_factory=Places)
    tallies: dict[str, Tally] = field(default_factory=dict)
    inputs: dict[InputFile, str] = field(default_factory=dict)
    """Each file read, with its SHA-256."""
    notes: list[str] = field(default_factory=list)
    """What the run's page should say of how it ran."""
    lost: str = ""
    """How the first record was lost. A deletion cannot be trusted after that."""
    unreadable: set[str] = field(default_factory=set)
    """The attributes that lost a value to a conversion error."""
    corrections: set[str] = field(default_factory=set)
    """What the readers met and read otherwise than version 0.1.0 did, such as `merged cells`."""
    holds: list[Hold] = field(default_factory=list)
    compared_paths: set[str] = field(default_factory=set)
    """The path of every filter and load that the line has, whether or not it runs."""
    gatherers: dict[str, Gatherer] = field(default_factory=dict)
    used_bases: set[BaseKey] = field(default_factory=set)
    retired_paths: set[str] = field(default_factory=set)
    change_sets: list[ChangeSet] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    written: dict[Place, str] = field(default_factory=dict)
    """The destination of each file target, with the target's path."""
    read_tables: dict[str, str] = field(default_factory=dict)
    """The `table_key` of each connection's table that a source reads, with the source's path."""
    replaced_tables: dict[str, str] = field(default_factory=dict)
    """The same for those that a target replaces."""
    _names: Counter[str] = field(default_factory=Counter)

    @cached_property
    def events(self) -> EventReport:
        return EventReport(TableFile(self.folder / "events.parquet", self.key), self.places)

    def new_path(self, stem: str, suffix: str) -> Path:
        self._names[stem] += 1
        return self.folder / f"{stem}-{self._names[stem]}{suffix}"

    def new_table(self, stem: str) -> TableFile:
        return TableFile(self.new_path(stem, ".parquet"), self.key)

    def lose(self, how: str) -> None:
        self.lost = self.lost or how

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
            self.log(text)

    def check_cancelled(self) -> None:
        if self.cancel.is_set():
            raise Cancelled


class LineContext:
    """One use of a line in a run: the top line, or a call of another."""

    def __init__(
        self,
        run: RunContext,
        definition: LineDefinition,
        variables: Mapping[str, str],
        caller: "LineContext | None" = None,
        prefix: str = "",
    ) -> None:
        self.run = run
        self.definition = definition
        self.variables = {**definition.variables, **variables}
        self.caller = caller
        self.prefix = prefix
        """What stands before its components' ids in their paths: nothing, or `call/`."""
        self.zone = _zone_named(definition.time_zone)
        self.batch_size = run.batch_size
        self.stateless = False
        """None of its code can carry anything from one call to the next."""
        self.compiles = False
        """None of its code can change what JavaScript's own objects do, so Arrow may stand in for them."""
        self.scope = ""
        self.narrowed = ""
        """The `narrowed` of the step that calls it."""
        self.memory: Memory | None = caller.memory if caller else None
        """For a line that is run for each record, and for those that it calls."""

    @property
    def scopes(self) -> tuple[str, ...]:
        return (*self.caller.scopes, self.scope) if self.caller else (self.scope,)

    @cached_property
    def config(self) -> dict[str, str]:
        """What scripts see as `config`."""
        day = self.zone.local(self.zone.instant(self.run.as_of)).date().isoformat()
        return {**self.variables, "runId": self.run.run_id, "asOf": day, "siloName": self.definition.id}

    @property
    def script(self) -> ScriptAnalysis:
        return analyse_script(self.definition.script)

    @cached_property
    def javascript(self) -> Runtime:
        return Runtime(self.definition.script, self.config, self.run.as_of, self.zone, self.run.log)

    @cached_property
    def crew(self) -> Crew:
        return Crew(self.definition.script, self.config, self.run.as_of, self.zone)
