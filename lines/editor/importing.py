"""The import of a line by a person, whose grants it is checked against."""

import dataclasses
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction

from collectorweb.dependants import asking_first
from collectorweb.errors import Refused
from lines.components.document import LineFile
from lines.editor.checking import require_publishable
from lines.models import Line, Revision
from lines.runs.bundles import import_file
from lines.runs.publishing import import_line


def import_as(
    user: User, file: IO[bytes], line_id: str, confirmed: str, *, replace: bool, with_bases: bool, passphrase: str
) -> Revision:
    """An empty `line_id` keeps the id that the file gives."""

    def admit(given: LineFile) -> LineFile:
        given = dataclasses.replace(given, data=given.data | {"id": line_id}) if line_id else given
        taken = given.definition().id
        if not replace and Line.objects.filter(pk=taken).exists():
            raise Refused(f'There is already a line "{taken}". Give this one another id, or choose Replace.')
        require_publishable(given, user)
        if replace:
            _ask_first(given, user, confirmed)
        return given

    return import_file(file, user, with_bases, admit, passphrase)


@transaction.atomic
def _ask_first(file: LineFile, user: User, confirmed: str) -> None:
    """Tries the line by itself, as unpacking its bases takes too long for a transaction."""
    with asking_first(confirmed):
        import_line(file, user)
    transaction.set_rollback(True)
