"""The file in which a round notes what it is about to send, and then what came of it.

A line says that some operations are being sent, gives their outcomes, or says that they were not sent after all. The
first kind is on the disk before anything leaves, so an operation that has no line was never sent.
"""

import base64
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.utils import timezone

from collectorweb.keys import WrongKey, unseal
from connections.fulfilment import Outcome, Result
from lines.engine.tables import UnreadableTable
from lines.models.stored import name_in_home
from plans.models import Plan
from plans.storage.tables import Attempt

_UNSYNCED_LINES = 2
"""A power cut can spoil only the lines since the last that was synced."""


@dataclass
class Noted:
    attempts: list[Attempt] = field(default_factory=list)
    in_flight: dict[int, datetime] = field(default_factory=dict)
    """The positions that were being sent and have no outcome, each with the moment."""


def journal_path(plan: Plan) -> Path:
    return plan.folder / f"journal-{plan.rounds}"


class Journal:
    """Takes one round. Each round has a file of its own, so none is written to after a crash."""

    def __init__(self, plan: Plan) -> None:
        self._cipher = _cipher(plan)
        self._file = journal_path(plan).open("xb")
        folder = os.open(plan.folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def sending(self, positions: Sequence[int]) -> None:
        self._write("sending", list(positions))
        os.fsync(self._file.fileno())

    def outcomes(self, outcomes: Sequence[tuple[int, Outcome]]) -> None:
        if outcomes:
            self._write("outcomes", [[position, *vars(outcome).values()] for position, outcome in outcomes])

    def not_sent(self, positions: Sequence[int]) -> None:
        self._write("not sent", list(positions))

    def close(self) -> None:
        self._file.close()

    def _write(self, kind: str, items: list[Any]) -> None:
        line = json.dumps([kind, timezone.now().isoformat(), items], default=dict).encode()
        self._file.write((self._cipher.encrypt(line) if self._cipher else line) + b"\n")
        self._file.flush()


def read_journal(plan: Plan) -> Noted:
    """That of the round under way, or of one that was cut short."""
    noted, path = Noted(), journal_path(plan)
    try:
        lines = path.read_bytes().splitlines()
    except FileNotFoundError:
        return noted
    cipher = _cipher(plan)
    for number, line in enumerate(lines):
        try:
            kind, moment, items = json.loads(cipher.decrypt(line) if cipher else line)
        except (ValueError, InvalidToken):
            if number < len(lines) - _UNSYNCED_LINES:
                raise UnreadableTable(f"The journal {name_in_home(path)} is damaged.") from None
            continue
        at = datetime.fromisoformat(moment)
        if kind == "sending":
            noted.in_flight |= dict.fromkeys(items, at)
        elif kind == "outcomes":
            for position, result, *rest in items:
                noted.attempts.append(Attempt(position, Outcome(Result(result), *rest), at))
                noted.in_flight.pop(position, None)
        else:
            for position in items:
                noted.in_flight.pop(position, None)
    return noted


def _cipher(plan: Plan) -> Fernet | None:
    try:
        return Fernet(base64.urlsafe_b64encode(unseal(plan.key))) if plan.key else None
    except WrongKey as error:
        raise UnreadableTable(f"The journal of {plan} cannot be read. {error}") from None
