"""A connection ready for use. It needs no Django, so components and pages share it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from collectorweb.declarations.wording import counted, did_you_mean, listed
from connections.errors import AccessError
from connections.files import FileError, FileStore, advice_on_file, details_of
from connections.formats.records import FormatError
from connections.fulfilment import Action, Fulfiller
from connections.packages.base import Package, Write
from connections.settings.bounds import Bounds
from connections.tables import WRITING_ORDER, Change, Naming, Operation, Reading, Table, table_key
from connections.transformations.declarations import Transformation, TransformDate, WhereValue
from connections.transformations.shifting import days_taken_off

Part = Literal["export", "fulfill"]


@dataclass(frozen=True)
class Finding:
    """One result of testing a connection."""

    subject: str
    good: bool
    message: str
    details: str = ""
    """The driver's or server's own words."""

    @classmethod
    def of_failure(cls, subject: str, error: AccessError) -> Self:
        return cls(subject, False, error.advice, error.details)


@dataclass(frozen=True)
class Access:
    """Its methods raise `AccessError`, whose message leaves it to the caller to name the connection."""

    identifier: str
    package: Package = field(repr=False)
    transformations: Sequence[Transformation] = ()
    deactivated: Part | None = None

    def tables(self) -> list[str]:
        with worded(self.package.place()):
            return [f"{self.identifier}_{dataset}" for dataset in self.package.datasets()]

    def read(self, table: str, reading: Reading, *, transformed: bool = True) -> Table:
        """Opens a table, which the caller must close."""
        self._check_part("export")
        dataset = self._dataset(table)
        with worded(table):
            if dataset not in self.package.datasets():
                raise self._no_table(table)
            opened = self.package.resolved().read(dataset, reading)
        return self.transform(table, opened) if transformed else opened

    def transform(self, table: str, opened: Table) -> Table:
        if not (steps := self.steps(table)):
            return opened
        from connections.transformations.frames import TransformedReader

        try:
            reader = TransformedReader(opened.reader, steps, sparse=opened.sparse, nested=opened.nested)
            return replace(opened, reader=reader, aligned=reader.still_aligned(opened.aligned))
        except FormatError as error:
            opened.close()
            raise AccessError(f"{table}: {error}") from None

    def steps(self, table: str) -> list[tuple[int, Transformation]]:
        """A table's transformations, each with its number among all of the connection's."""
        numbered = enumerate(self.transformations, 1)
        return [(number, step) for number, step in numbered if not step.table or self.same_table(step.table, table)]

    def same_table(self, one: str, other: str) -> bool:
        return table_key(self.identifier, one) == table_key(self.identifier, other)

    def folder(self, *, writing: bool) -> FileStore:
        self._check_part("fulfill" if writing else "export")
        return self.package.resolved().folder()

    def check_folder(self, *, writing: bool) -> None:
        """Like the other checks, it goes by the settings, and contacts no server."""
        self._check_part("fulfill" if writing else "export")
        if type(self.package).folder is Package.folder:
            self.package.folder()  # It says that there is none.

    def check_readable(self, table: str) -> None:
        self._check_part("export")
        with worded(table):
            self.package.check_readable(self._dataset(table))

    def check_writable(self, table: str, operation: Operation) -> None:
        self._check_part("fulfill")
        with worded(table):
            self.package.check_writable(self._dataset(table))
        if operation == "replace" and any(isinstance(step, WhereValue) for _, step in self.steps(table)):
            raise AccessError(
                f"A WhereValue hides some rows of {table}, and `replace` would delete those too. Use upsert or delete."
            )

    def check_fulfillable(self, action: Action) -> None:
        self.package.check_fulfillable(action)
        self._check_active("fulfill")

    def fulfiller(self) -> Fulfiller:
        """Signs in. The caller closes it."""
        self._check_active("fulfill")
        with worded(self.package.place()):
            return self.package.resolved().fulfiller()

    def as_written(self, table: str, change: Change) -> Change:
        """The change with the added days taken off. Its rows raise `FormatError` for a value that is no date."""
        return days_taken_off(change, [step for _, step in self.steps(table) if isinstance(step, TransformDate)])

    def destination(self, table: str) -> str:
        """Is the same for the tables that are written together, whichever connection leads to them."""
        with worded(table):
            return f"{self.package.key} {self.package.destination(self._dataset(table)) or self.identifier}"

    def write(self, table: str, change: Change) -> None:
        write_together([self.prepare_write(table, change)])

    def prepare_write(self, table: str, change: Change, naming: Naming = nullcontext) -> Write[Package]:
        @contextmanager
        def naming_failures() -> Iterator[None]:
            with naming(), worded(table):
                yield

        self.check_writable(table, change.operation)
        return Write(self.package.resolved(), self._dataset(table), self.as_written(table, change), naming_failures)

    def test(self) -> list[Finding]:
        """Reaches the place and reads the start of each table. It writes nothing."""
        place = self.package.place()
        try:
            with worded(place):
                findings = [Finding(place, True, self.package.resolved().reach())]
            tables = self.tables()
        except AccessError as error:
            return [Finding.of_failure(place, error)]
        if self.deactivated == "export" or not self.package.has_tables:
            return findings
        if not tables and not (isinstance(self.package, Bounds) and self.package.allow_changes):
            findings.append(Finding("Tables", False, "There is no table to read yet."))
        findings += map(self._test_table, tables)
        for number, step in enumerate(self.transformations, 1):
            if step.table and not any(self.same_table(step.table, table) for table in tables):
                findings.append(Finding(f"Transformation {number}", False, str(self._no_table(step.table))))
        return findings

    def _test_table(self, table: str) -> Finding:
        try:
            with closing(self.read(table, Reading(sample=100))) as opened, worded(table, opened.reader.unit):
                next(iter(opened.reader), None)
                read = f"It can be read, and has {counted(len(opened.reader.columns), 'column')}."
                return Finding(table, True, " ".join([read, *opened.notes]))
        except AccessError as error:
            return Finding.of_failure(table, error)

    def _check_part(self, part: Part) -> None:
        if part == "fulfill" and not self.package.fulfills:
            raise AccessError(f"Lines cannot write to {self.package.title()} connections. Choose another connection.")
        self._check_active(part)

    def _check_active(self, part: Part) -> None:
        if self.deactivated == part:
            verb = "read" if part == "export" else "write"
            raise AccessError(f"Its {part} is deactivated, so lines cannot {verb} it. Ask an admin to activate it.")

    def _dataset(self, table: str) -> str:
        if not self.package.has_tables:
            raise AccessError("It has files, not tables. Name it in the `connection` of a file source or file target.")
        prefix = f"{self.identifier}_"
        if table[: len(prefix)].lower() != prefix.lower():
            raise AccessError(f'The names of its tables start with "{prefix}". Did you mean "{prefix}{table}"?')
        return table[len(prefix) :]

    def _no_table(self, table: str) -> AccessError:
        if not (tables := self.tables()):
            return AccessError(f'There is no table "{table}", nor any other, at {self.package.place()}.')
        return AccessError(f'There is no table "{table}".{did_you_mean(table, tables)} There are {listed(tables)}.')


def write_together(writes: Sequence[Write[Package]]) -> None:
    """Applies changes that have one destination, with the deletes first."""
    ordered = sorted(writes, key=lambda write: WRITING_ORDER.index(write.change.operation))
    with ordered[0].naming_failures():
        ordered[0].package.write_together(ordered)


def placed(error: FormatError, subject: str, unit: str = "line") -> str:
    return f"{subject}, {unit} {error.number}: {error}" if error.number else f"{subject}: {error}"


@contextmanager
def worded(subject: str, unit: str = "line") -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise AccessError(placed(error, subject, unit)) from None
    except FileError as error:
        raise AccessError(str(error)) from None
    except OSError as error:
        raise AccessError(f"{subject}: {advice_on_file(error)}", details_of(error)) from None
