from argparse import ArgumentParser
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from cases.documents import SUFFIX
from cases.files import LinesBeside, case_files_in, cases_of, holds_cases, line_of, read_cases, read_line
from cases.junit import junit_xml
from cases.results import Result
from cases.saving import stored_cases
from cases.testing import run_here
from collectorweb.declarations.wording import counted
from collectorweb.errors import Explained, Refused
from collectorweb.management.base import HomeCommand
from lines.components.document import definition_of
from lines.management.lookup import find_line, names_a_file
from lines.models import Line

FAILED = 3


class Command(HomeCommand):
    help = f"Runs the cases of lines. Exits with 0 if all pass, with {FAILED} if one fails, and with 1 on an error."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "lines",
            nargs="+",
            metavar="FILE.yaml|FOLDER|ID",
            help=f"a line file with its NAME{SUFFIX}, a folder of them, or a line's id to test its draft",
        )
        parser.add_argument("--junit", type=Path, metavar="FILE.xml", help="also write the results as JUnit XML")

    def handle(self, *args: Any, **options: Any) -> None:
        results: dict[str, list[Result]] = {}
        errors: dict[str, str] = {}
        for subject in dict.fromkeys(each for argument in options["lines"] for each in _subjects(argument)):
            try:
                line_id, found = _test_files(subject) if isinstance(subject, Path) else _test_draft(subject)
            except (Explained, CommandError) as error:
                errors[str(subject)] = str(error)
                continue
            results[str(subject) if line_id in results else line_id] = found
            self._show(line_id, found)
        if options["junit"]:
            _write(options["junit"], junit_xml(results, errors))
        self._conclude(Counter(result.state for found in results.values() for result in found), errors)

    def _show(self, line_id: str, results: list[Result]) -> None:
        for result in results:
            self.stdout.write(f"{'FAILED' if result.differences else result.state:6}  {line_id}: {result.name}")
            for difference in result.differences:
                self.stdout.write(f"          {difference}")

    def _conclude(self, counts: Counter[Any], errors: dict[str, str]) -> None:
        if counts:
            off = f", and {counts['off']} switched off" if counts["off"] else ""
            self.stdout.write(f"{counted(counts['passed'], 'case')} passed, {counts['failed']} failed{off}.")
        if errors:
            raise CommandError("\n".join(errors.values()))
        if counts["failed"]:
            raise SystemExit(FAILED)
        if not counts["passed"]:
            raise CommandError("No case was run. Add one, or switch one on.")


def _subjects(argument: str) -> list[Path | str]:
    """Each line once, though `*.yaml` names both it and its cases."""
    path = Path(argument)
    if path.is_dir() and (names_a_file(argument) or not Line.objects.filter(pk=argument).exists()):
        # A folder with no cases is its own subject, and so an error.
        return [*case_files_in(path)] or [path]
    if not names_a_file(argument):
        return [argument]
    with suppress(Refused):
        return [cases_of(path) if path.exists() else path]
    return [path]


def _test_files(path: Path) -> tuple[str, list[Result]]:
    if path.is_dir():
        raise Refused(f"{path} has no file whose name ends with {SUFFIX}.")
    cases = read_cases(path) if holds_cases(path) else None
    line_file = line_of(path, cases.line) if cases else path
    definition = read_line(line_file)
    cases = cases or read_cases(cases_of(line_file))
    if cases.line != definition.id:
        raise Refused(f'{line_file} is the line "{definition.id}", but its cases are for "{cases.line}". Correct one.')
    return definition.id, run_here(definition, cases.cases, LinesBeside(line_file.parent))


def _test_draft(line_id: str) -> tuple[str, list[Result]]:
    line = find_line(line_id)
    if not (cases := stored_cases(line.id)):
        raise Refused(f'The line "{line.id}" has no cases. Add some on its page, or with import_cases.')
    return line.id, run_here(definition_of(line.draft()), cases)


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
