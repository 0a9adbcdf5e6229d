"""The set-up of this installation as the bytes of its files."""

import json
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache

from django.db import connection

from collectorweb.errors import Explained
from configuration.documents import FORMAT, Data
from configuration.folder.naming import MARKER, paths_of
from configuration.folder.reading import parse
from configuration.kinds import KINDS
from configuration.kinds.base import Kind
from configuration.schemas import DRAFT
from operations.backup.rows import one_moment

SIGNATURE = "export_all rewrites or removes this file"
"""It stands near the start of every file that is the export's own."""
SCHEMA_FOLDER = "schemas"


@dataclass(frozen=True)
class Exported:
    kind: Kind
    name: str
    document: Data
    path: str

    @property
    def key(self) -> str:
        return self.kind.key_of(self.name)

    @property
    def content(self) -> bytes:
        schema = f"{'../' if self.kind.folder else ''}{SCHEMA_FOLDER}/{self.kind.schema_name}.json"
        return f"# yaml-language-server: $schema={schema}\n# {SIGNATURE}.\n{self.kind.text(self.document)}".encode()

    def fault(self) -> str:
        """Why another installation would refuse the file, though this one holds what it says."""
        try:
            self.kind.read(parse(self.content).data)
        except Explained as error:
            return " ".join(str(error).splitlines())
        return ""


def exported_things() -> list[Exported]:
    things = []
    with _one_state():
        for kind in KINDS:
            documents = {name: document for name in sorted(kind.names()) if (document := kind.present(name))}
            paths = paths_of(kind, documents)
            things += [Exported(kind, name, document, paths[name]) for name, document in documents.items()]
    return things


def digests_of(things: list[Exported]) -> dict[str, str]:
    return {thing.key: thing.kind.digest(thing.document) for thing in things}


def files_of(things: list[Exported]) -> dict[str, bytes]:
    """By their paths, with the marker and the schemas."""
    marker = f"# The top of a set-up of Collectorweb.\n# {SIGNATURE}.\nformat: {FORMAT}\n".encode()
    with_a_schema = {kind.schema_name: kind for kind in KINDS}
    schemas = {f"{SCHEMA_FOLDER}/{name}.json": _schema_file(kind) for name, kind in with_a_schema.items()}
    return {MARKER: marker} | {thing.path: thing.content for thing in things} | schemas


@cache
def _schema_file(kind: Kind) -> bytes:
    schema = {"$schema": DRAFT, "$comment": f"{SIGNATURE}."} | kind.schema()
    return json.dumps(schema, indent=1, ensure_ascii=False).encode() + b"\n"


def _one_state() -> AbstractContextManager[None]:
    return nullcontext() if connection.in_atomic_block else one_moment()
