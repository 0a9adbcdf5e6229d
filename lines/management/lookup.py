"""Finds what a command's arguments name."""

from pathlib import Path

from django.core.management.base import CommandError

from collectorweb.declarations.wording import did_you_mean
from lines.components.document import MAX_DOCUMENT_BYTES, LineFile
from lines.models import Line


def names_a_file(argument: str) -> bool:
    return "/" in argument or argument.lower().endswith((".yaml", ".yml"))


def read_line_file(path: Path) -> LineFile:
    """Raises `InvalidLine` if the content is no line document."""
    try:
        with path.open("rb") as file:
            return LineFile.parse(file.read(MAX_DOCUMENT_BYTES + 1))
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}. Check the name.") from None


def find_line(line_id: str) -> Line:
    line = Line.objects.filter(pk=line_id).first() if line_id.isascii() else None
    if line is None:
        hint = did_you_mean(line_id, Line.objects.values_list("pk", flat=True)) or " Import it with import_line."
        raise CommandError(f'There is no line "{line_id}".{hint}')
    return line
