"""What a file target writes for each record, in the format that its path names."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import BinaryIO

import numpy as np

from connections.formats.ldif_changes import KEYWORDS, LdifChangeWriter, change_problem, heading_problem
from connections.formats.text import Cell
from connections.formats.writers import Writer, open_writer
from lines.components.targets.columns import TargetColumn, chosen_columns, rows_of
from lines.components.targets.dn_macros import DnMacro, dn_problem
from lines.components.targets.file_settings import FileSettings
from lines.components.targets.macros import TextMacro
from lines.engine.batch import Batch
from lines.engine.errors import Problem
from lines.engine.step import Step

SUFFIXES = (".csv", ".xlsx", ".jsonl", ".ldif")


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


class Content:
    def __init__(self, target: FileSettings, step: Step, suffix: str) -> None:
        self.suffix = suffix
        self._target = target
        self._step = step
        self._columns = chosen_columns(target.columns, step.incoming)

    def open(self, file: BinaryIO) -> Writer:
        target = self._target
        return open_writer(
            self.suffix,
            file,
            [column.heading for column in self._columns],
            separator="\t" if target.separator == r"\t" else target.separator,
            encoding=target.encoding or "utf-8",
            escape_formulas=target.escape_formulas,
        )

    def rows(self, batch: Batch) -> Iterable[Sequence[Cell]]:
        return rows_of(batch, self._columns, self._step)


class _ChangeRecords(Content):
    def __init__(self, target: FileSettings, step: Step, suffix: str) -> None:
        super().__init__(target, step, suffix)
        self._columns = _ldif_columns(target, step)
        self._macros = {
            "change": TextMacro(step, target.change, "change"),
            "dn": DnMacro(step, target.dn or "{dataset.dn}", "dn"),
            "new_dn": DnMacro(step, target.new_dn, "new_dn"),
        }

    def open(self, file: BinaryIO) -> Writer:
        return LdifChangeWriter(file, [column.heading for column in self._columns])

    def rows(self, batch: Batch) -> Iterable[Sequence[Cell]]:
        frames = []
        for setting, macro in self._macros.items():
            batch, lists = macro.evaluate(batch, np.arange(len(batch)))
            for row, values in enumerate(lists):
                if len(values) > 1:
                    raise self._step.error(
                        f"This gives {len(values)} values, and must give one.", setting, at=(batch, row)
                    )
            frames.append(["".join(values) for values in lists])
        if batch.damaged.any():
            # What could not be read is empty, and an empty value would clear its attribute.
            message = (
                "The record met a conversion or script error, so it makes no change record. Mend it or keep it out."
            )
            raise self._step.error(message, at=(batch, int(batch.damaged.argmax())))
        cells = super().rows(batch) if self._columns else [()] * len(batch)
        return ((*frame, *row) for *frame, row in zip(*frames, cells, strict=True))


def content_of(target: FileSettings, step: Step, name: str) -> Content:
    return (_ChangeRecords if suffix_of(name) == ".ldif" else Content)(target, step, suffix_of(name))


def ldif_problems(target: FileSettings, step: Step) -> Iterator[Problem]:
    if not target.change:
        yield Problem("Say what each record does to its entry, such as create or set.", ("change",))
    elif "{" not in target.change and (problem := change_problem(target.change)):
        yield Problem(problem, ("change",))
    if target.change == "move" and not target.new_dn:
        yield Problem("Say which DN the entry gets.", ("new_dn",))
    if not target.dn and any(step.incoming.lacks("dn")):
        yield Problem('The records have no attribute "dn". Say which entry each one changes.', ("dn",))
    for setting, macro in (("dn", target.dn), ("new_dn", target.new_dn)):
        if problem := dn_problem(macro):
            yield Problem(problem, (setting,))
    for column in _ldif_columns(target, step):
        if problem := heading_problem(column.heading):
            yield Problem(problem, ("columns",))


def _ldif_columns(target: FileSettings, step: Step) -> list[TargetColumn]:
    if target.change in ("move", "delete"):
        return []
    return target.columns or [
        item for item in chosen_columns([], step.incoming) if item.heading.lower() not in KEYWORDS
    ]
