from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from collectorweb.bounding.sights import seeing_from
from collectorweb.declarations.wording import counted
from collectorweb.management.base import HomeCommand
from lines.components.document import LineFile
from lines.engine.errors import InvalidLine, Problem
from lines.management.lookup import find_line, names_a_file, read_line_file
from lines.models import Line
from lines.runs.checking import check
from lines.runs.host import StoredHost


class Command(HomeCommand):
    help = "Prints all the problems of a line without running it. Exits with 1 if any is more than a warning."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("line", metavar="FILE.yaml|ID", help="a line file, or a line's id to check its draft")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            problems = _problems(options["line"])
        except InvalidLine as error:
            problems = error.problems
        for problem in problems:
            self.stdout.write(f"{'Warning' if problem.warning else 'Error'}: {problem}")
        errors = sum(not problem.warning for problem in problems)
        if errors:
            raise CommandError(f"The line has {counted(errors, 'error')}.")
        self.stdout.write(f"The line has no errors, and {counted(len(problems), 'warning')}.")


def _problems(argument: str) -> list[Problem]:
    if names_a_file(argument):
        path = Path(argument).absolute()
        file, files = read_line_file(path), path.parent
    else:
        file, files = LineFile(find_line(argument).draft()), None
    definition = file.definition()
    line = Line.objects.filter(pk=definition.id).first() or Line()
    variables = {name: value for name, value in line.server_variables.items() if name in definition.variables}
    with seeing_from(line.team_id):
        return list(map(file.locate, check(definition, StoredHost(definition.id, None, files), variables).problems))
