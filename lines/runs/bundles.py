"""A line with its base snapshots as one ZIP file: `line.yaml`, `bases.json`, and a Parquet table for each base.

The server that takes the tables has another master key, so they lose their own encryption. A passphrase covers the
whole file instead.
"""

import secrets
import shutil
import tempfile
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa
from django.contrib.auth.models import User
from django.db import transaction
from pydantic import BaseModel, Field, TypeAdapter

from collectorweb.errors import Refused
from collectorweb.keys import seal
from collectorweb.passphrases import MARK, decrypted, encrypting
from lines.components.document import MAX_DOCUMENT_BYTES, LineFile
from lines.engine.compare.layout import Layout
from lines.engine.tables import TableFile, UnreadableTable
from lines.models import Line, Revision, Snapshot
from lines.models.stored import in_home, name_in_home
from lines.runs.bases import adopt_bases
from lines.runs.checking import scratch_folder
from lines.runs.publishing import export_line, import_line
from lines.sensitive.guards import require_may_supply_files, require_readable_files


class _Base(BaseModel):
    path: str = Field(pattern=r"^[A-Za-z0-9_./-]+$", max_length=1200)
    scopes: tuple[str, ...] = Field(min_length=1)
    encrypted: bool
    file: str


_BASES = TypeAdapter(list[_Base])


def write_bundle(line: Line, file: IO[bytes], passphrase: str = "") -> None:
    require_readable_files(line.id)
    bases = [(base, base.snapshot.verified_table()) for base in line.bases.select_related("snapshot")]
    listing = []
    with encrypting(file, passphrase) as target, zipfile.ZipFile(target, "w") as bundle, scratch_folder() as scratch:
        bundle.writestr("line.yaml", export_line(line))
        for number, (base, table) in enumerate(bases, 1):
            name = f"base-{number}.parquet"
            bundle.write((table.copy_to(TableFile(scratch / name)) if table.key else table).path, name)
            listing.append(_Base(path=base.path, scopes=base.scopes, encrypted=bool(table.key), file=name))
        bundle.writestr("bases.json", _BASES.dump_json(listing, indent=2))


def bundle_file(line: Line, passphrase: str) -> IO[bytes]:
    """The file has no name, so it outlives its folder, and goes when it is closed."""
    with scratch_folder() as scratch:
        file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
        try:
            write_bundle(line, file, passphrase)
        except BaseException:
            file.close()
            raise
    file.seek(0)
    return file


def bundle_name(line: Line, passphrase: str) -> str:
    return f"{line.id}.zip.enc" if passphrase else f"{line.id}.zip"


def exposure(line: Line) -> str:
    """What to tell someone who exports without a passphrase."""
    encrypted = ", although this line encrypts them here" if line.bases.exclude(snapshot__key="").exists() else ""
    return f"Without a passphrase the file is not encrypted: anyone who has it can read the bases' records{encrypted}."


def import_file(
    file: IO[bytes],
    author: User | None,
    with_base: bool = False,
    admit: Callable[[LineFile], LineFile] = lambda line_file: line_file,
    passphrase: str = "",
) -> Revision:
    """Publishes a line file or a bundle, as `admit` gives it back. Raises `InvalidLine` or `Refused`."""
    with unpacked(file, with_base, passphrase) as (line_file, take_bases):
        line_file = admit(line_file)
        with transaction.atomic():
            revision = import_line(line_file, author)
            take_bases(revision.line, author)
    return revision


@contextmanager
def unpacked(
    file: IO[bytes], with_base: bool, passphrase: str
) -> Iterator[tuple[LineFile, Callable[[Line, User | None], None]]]:
    """The line of a line file or a bundle, and what gives a line its bases if they are wanted."""

    def take_bases(line: Line, author: User | None) -> None:
        if with_base:
            _replace_bases(line, snapshots, author)

    start = file.read(MAX_DOCUMENT_BYTES + 1)
    if not start.startswith((b"PK\3\4", MARK)):
        if with_base:
            raise Refused("This file has no base snapshots. Export the line with its base, or import it without.")
        yield LineFile.parse(start), take_bases
        return
    folder = in_home(f"imported/{uuid.uuid4().hex}")
    try:
        with scratch_folder() as scratch, decrypted(file, passphrase, scratch) as plain:
            line_file, snapshots = _unpack(plain, folder, with_base)
        yield line_file, take_bases
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _unpack(file: IO[bytes], folder: Path, with_base: bool) -> tuple[LineFile, list[tuple[_Base, Snapshot]]]:
    try:
        with zipfile.ZipFile(file) as bundle:
            line_file = LineFile.parse(bundle.open("line.yaml").read(MAX_DOCUMENT_BYTES + 1))
            bases = _BASES.validate_json(bundle.open("bases.json").read(MAX_DOCUMENT_BYTES)) if with_base else []
            tables = [folder / f"base-{number}.parquet" for number in range(len(bases))]
            return line_file, [(base, _snapshot(bundle, base, path)) for base, path in zip(bases, tables, strict=True)]
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError, UnreadableTable):
        raise Refused("This ZIP file is damaged, or is not an exported line. Export the line again.") from None


def _snapshot(bundle: zipfile.ZipFile, base: _Base, path: Path) -> Snapshot:
    member = bundle.getinfo(base.file)
    if member.file_size > 100 * member.compress_size + MAX_DOCUMENT_BYTES:
        raise ValueError("Parquet never packs so well.")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    key = secrets.token_bytes(32) if base.encrypted else None
    with scratch_folder() as scratch:
        given = TableFile(scratch / path.name)
        with bundle.open(member) as packed, given.path.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        if not given.schema().equals(pa.schema(Layout.of(given).fields())):
            raise ValueError("The table is not what its layout says.")
        table = given.copy_to(TableFile(path, key))
    sealed = seal(key) if key else ""
    return Snapshot(file=name_in_home(path), checksum=table.checksum(), key=sealed, records=table.count())


def _replace_bases(line: Line, snapshots: list[tuple[_Base, Snapshot]], author: User | None) -> None:
    require_may_supply_files(line.id)
    for _, snapshot in snapshots:
        snapshot.save()
    adopt_bases(line, author, {(base.path, base.scopes): snapshot for base, snapshot in snapshots})
