"""The list of what a run has kept. It names files, columns and digests, and holds no record."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

FORMAT = 1


@dataclass
class Take:
    """One answer that a source got from outside."""

    path: str
    """The source's."""
    request: str
    """What was asked, as `requests.py` writes it."""
    about: dict[str, Any] = field(default_factory=dict)
    content: str = ""
    """The digest of its bytes or records, if it has any."""
    times: int = 1
    """How often in a row it was the answer, as in a line that is called for each record."""


@dataclass
class Outflow:
    """What reached one target or left the ending point, or what a target wished for."""

    path: str
    kind: str
    """One of `witness.Kind`."""
    type: str
    settings: dict[str, Any]
    """Those of a target that can change what it writes."""
    zone: str
    records: int = 0
    content: str = ""
    outputs: list[dict[str, Any]] = field(default_factory=list)
    """What it had ready for delivery."""


@dataclass
class Manifest:
    takes: list[Take] = field(default_factory=list)
    outflows: list[Outflow] = field(default_factory=list)
    called: list[tuple[str, str, int]] = field(default_factory=list)
    """Each called line, the revision that was asked for, and the id of the one that ran."""
    last_schemas: dict[str, dict[str, Any] | None] = field(default_factory=dict)
    """By their paths, what the sources had given before, which decides how their columns are spelt."""
    ledger: tuple[int, str] | None = None
    """If the run read the ledger: its last move, and its moment."""
    hidden: list[str] = field(default_factory=list)
    """The sensitive attributes that the line could not read, as its author lacked the right."""
    listening: bool = False
    """Whether anything took the ending point's records."""

    @classmethod
    def from_text(cls, text: str) -> Self:
        data = json.loads(text)
        del data["format"]
        takes, outflows = [Take(**item) for item in data["takes"]], [Outflow(**item) for item in data["outflows"]]
        return cls(**data | {"takes": takes, "outflows": outflows})

    def to_text(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)})

    @property
    def digests(self) -> set[str]:
        return ({take.content for take in self.takes} | {flow.content for flow in self.outflows}) - {""}
