import secrets
import uuid
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Annotated, ClassVar, Literal

import pyarrow as pa

from collectorweb.declarations.fields import Filled, LineMacro, ViewQuery
from collectorweb.sensitive.refusal import Withheld
from ledger.added_views import added_among
from ledger.asking.confined import Confined, QueryFault
from ledger.asking.statements import checked, prepared
from ledger.days import NothingKnown
from ledger.trust import doubts, require_nothing_taken_as_empty
from lines.components.sources.attributes import Piece
from lines.components.sources.base import Input, RecordSource
from lines.engine.batch import POSITION, Batch
from lines.engine.conversion import Notation
from lines.engine.errors import Problem
from lines.engine.macros import expand
from lines.engine.query import MAX_ADDED_RECORDS, TIME_LIMIT_SECONDS, attribute_of_column, casts_to, converted_column
from lines.engine.schema import Schema
from lines.engine.step import Step
from lines.engine.tables import TableFile, TableWriter


class LedgerQuery(RecordSource, title="Ledger query"):
    """Gives the rows of a query on the ledger's views, as they are now or were on a day."""

    type: Literal["ledger_query"]
    sql: Annotated[ViewQuery, Filled]
    """One SELECT on the ledger's views, such as `accounts` and `access`. The Query page lists them."""
    day: LineMacro = ""
    """The ledger at the end of this day, written like 2024-03-31. The default is the ledger as it is now."""

    tabs: ClassVar = {"Ledger": ["sql", "day"]}
    icon: ClassVar = "journal-code"

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from super().problems(step)
        try:
            checked(self.sql)
        except QueryFault as error:
            yield Problem(str(error), ("sql",))
        if self.day and "{" not in self.day and not _day_in(self.day):
            yield Problem(_no_day(self.day), ("day",))

    def open(self, step: Step) -> Input:
        return _QueryInput(self, step)

    def can_read_the_past(self) -> bool:
        """The views that other apps add, such as `findings`, show how things stand today."""
        try:
            return not added_among(list(checked(self.sql).table_names()))
        except QueryFault:
            return True  # Opening it says what is wrong.


class _QueryInput(Input):
    label = "The query"

    def __init__(self, source: LedgerQuery, step: Step) -> None:
        self._step = step
        run, zone = step.run, step.line.zone
        written = expand(step.line, source.day, step.path, "day").strip()
        if source.day and not _day_in(written):
            raise step.error(_no_day(written), "day")
        with self._faults():
            ledger = run.host.service("ledger").ledger(_day_in(written), run.as_of)
            query, missing = prepared(ledger, source.sql, zone.local(zone.instant(ledger.moment)), zone.name)
            require_nothing_taken_as_empty(ledger, ledger.used, source.sql)
            self._confined = Confined(query, TIME_LIMIT_SECONDS, run.spill)
        self._warnings = [*missing, *(doubt.message for doubt in doubts(ledger, ledger.used))]
        step.reads_encrypted = query.encrypted
        self.schema = Schema(tuple(attribute_of_column(*column) for column in self._confined.columns.items()))

    def pieces(self, most: int | None) -> Generator[Piece]:
        run, count = self._step.run, 0
        for warning in self._warnings:
            run.note(warning)
        # The result is kept first, as the time limit would go on counting while later components work.
        result = TableFile(run.spill / f"{uuid.uuid4().hex}.parquet", secrets.token_bytes(32))
        try:
            with self._faults():
                for rows in result.read() if self._keep(result, most) else ():
                    yield self._piece(rows, count)
                    count += len(rows)
        finally:
            result.path.unlink(missing_ok=True)

    def dispose(self) -> None:
        self._confined.close()

    def _keep(self, result: TableFile, most: int | None) -> bool:
        """Whether it has any rows."""
        writer = None
        try:
            for rows in self._confined.stream([f"{cast} AS c{n}" for n, cast in enumerate(casts_to(self.schema))]):
                self._step.run.check_cancelled()
                writer = writer or TableWriter(result, rows.schema, {})
                writer.write(rows)
                if writer.rows > MAX_ADDED_RECORDS:
                    raise QueryFault(f"It gives more than the limit of {MAX_ADDED_RECORDS:,} records.")
                if most is not None and writer.rows >= most:
                    break
        finally:
            if writer:
                writer.close()
        return writer is not None

    def _piece(self, rows: pa.RecordBatch, before: int) -> Piece:
        notation = Notation(self._step.line.zone)
        try:
            found = {
                item.name: converted_column(column, item, notation)
                for item, column in zip(self.schema, rows.columns, strict=True)
            }
        except ValueError as error:
            raise QueryFault(str(error)) from None
        positions = self._step.run.places.positions("ledger query, row", range(before + 1, before + len(rows) + 1))
        batch = Batch({name: result.column for name, result in found.items()}, {POSITION: positions})
        return Piece(batch, unreadable={name: result.errors for name, result in found.items() if result.errors})

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (QueryFault, NothingKnown, Withheld) as error:
            raise self._step.error(str(error), "day" if isinstance(error, NothingKnown) else "sql") from None


def _day_in(text: str) -> date | None:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        return None
    return day if 1900 < day.year < 3000 else None


def _no_day(text: str) -> str:
    return f'"{text[:100]}" is not a day. Write it like 2024-03-31.'
