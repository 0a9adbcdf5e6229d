"""The list of a pack's files with their hashes, in the form that `sha256sum --check` reads."""

import hashlib
import re
import zipfile
import zlib
from typing import IO, cast

from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from findings.models import Pack

MANIFEST = "SHA256SUMS"
MAX_BYTES = 4096 * 2**20
_MAX_MANIFEST_BYTES = 10_000_000
_ENTRY = re.compile(rb"([0-9a-f]{64})  ([ -~]+)\n")


def manifest_of(archive: zipfile.ZipFile) -> bytes:
    return "".join(f"{_sha256(archive, name)}  {name}\n" for name in archive.namelist()).encode()


def verify_pack(file: IO[bytes]) -> Pack | None:
    """Raises `Refused` unless each file is as the manifest says. Gives None if this installation made no such pack."""
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = _checked_manifest(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise Refused("This is no ZIP file, or it is damaged or encrypted.", "pack_differs") from None
    return Pack.objects.filter(manifest_sha256=hashlib.sha256(manifest).hexdigest()).last()


def _checked_manifest(archive: zipfile.ZipFile) -> bytes:
    names = [member.filename for member in archive.infolist() if not member.is_dir()]
    if MANIFEST not in names:
        raise Refused(f"This is no evidence pack: it has no {MANIFEST} at its top.", "pack_differs")
    sizes = [member.file_size for member in archive.infolist()]
    if sum(sizes) > MAX_BYTES or archive.getinfo(MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise Refused("This is larger than an evidence pack can be.", "pack_differs")
    if len(set(names)) < len(names):
        raise Refused("The pack has been altered: it has two files of one name.", "pack_differs")
    manifest = archive.read(MANIFEST)
    hashes = {name.decode(): digest.decode() for digest, name in _ENTRY.findall(manifest)}
    present = hashes.keys() & names
    faults = {
        "Missing": hashes.keys() - present,
        "Added": set(names) - hashes.keys() - {MANIFEST},
        "Changed": {name for name in present if _sha256(archive, name) != hashes[name]},
    }
    if found := [f"{fault}: {listed(sorted(files))}." for fault, files in faults.items() if files]:
        raise Refused(" ".join(["The pack has been altered.", *found]), "pack_differs")
    return manifest


def _sha256(archive: zipfile.ZipFile, name: str) -> str:
    with archive.open(name) as member:
        return hashlib.file_digest(cast(zipfile.ZipExtFile, member), "sha256").hexdigest()
