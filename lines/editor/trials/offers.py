"""The files, tables, revisions and variables that a component could name."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from connections.errors import AccessError
from connections.files import FileError
from lines.components import component_type
from lines.components.document import Data
from lines.engine.context import Host
from lines.engine.errors import LineError
from lines.models import Revision

_MOST = 500


def offers(host: Host, data: Data, own_files: list[str]) -> dict[str, list[Data]]:
    """For each setting, suggestions as the page takes them: a `name`, and perhaps a `note` and a `text` to insert."""
    model, connection = component_type(data["type"]), str(data.get("connection", ""))
    found: dict[str, list[Data]] = {}
    with suppress(LineError, FileError, AccessError):
        if model.calls_lines and (line := str(data.get("line", ""))):
            found["revision"] = _revisions(line)
            defaults = host.line(line, str(data.get("revision", ""))).variables
            found["variables"] = [{"name": name, "note": default} for name, default in defaults.items()]
        elif model.reads_files and not connection:
            found["path"] = _as_offers(own_files)
        elif model.reads_files:
            found["path"] = _as_offers(file.name for file in host.folder(connection, writing=False).find("*"))
        elif model.uses_tables and connection:
            found["table"] = _as_offers(host.connection(connection).tables())
        elif model.makes_plans and connection:
            suggested = model.suggestions(data, host.connection(connection))
            found |= {setting: _as_offers(names) for setting, names in suggested.items()}
    return found


def _as_offers(names: Iterable[str]) -> list[Data]:
    return [{"name": name} for name in islice(names, _MOST)]


def _revisions(line: str) -> list[Data]:
    published = Revision.objects.filter(line=line, number__isnull=False)
    return [
        {"name": f"Revision {number}", "note": content_hash, "text": content_hash}
        for number, content_hash in published.values_list("number", "hash")[:_MOST]
    ]
