"""Writes an export into a folder that may hold an earlier one, and other people's files."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from collectorweb.errors import Refused
from configuration.folder.exporting import SCHEMA_FOLDER, SIGNATURE, Exported, files_of
from configuration.folder.naming import MARKER, kind_at
from configuration.folder.reading import read_file, yaml_files

_SIGNED_WITHIN_BYTES = 300


@dataclass
class Written:
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def write_export(folder: Path, things: list[Exported]) -> Written:
    """Raises `Refused`, before anything is written, if a file that is not the export's own is in the way."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return _write(folder, things)
    except OSError as error:
        raise Refused(f"{error.filename or folder} cannot be written: {error.strerror}.") from None


def _write(folder: Path, things: list[Exported]) -> Written:
    written, files = Written(), files_of(things)
    found = {place: _is_ours(folder, place) for place in _places_for_our_files(folder)}
    by_key = {thing.key: thing for thing in things}
    in_the_way = set()
    for place in [place for place, is_ours in found.items() if not is_ours]:
        if not (kind := kind_at(place)):
            continue
        try:
            theirs = read_file(folder / place, kind)
        except Refused:
            theirs = None
        thing = by_key.get(kind.key_of(theirs.name)) if theirs else None
        if thing and theirs and kind.compared(thing.document, theirs.document, by_key) == theirs.document:
            files.pop(thing.path, None)
        elif thing:
            in_the_way.add(place)
        elif place not in files:
            written.warnings.append(f"{folder / place} is left alone. It describes nothing that is stored here.")
    subfolders = {place.partition("/")[0] for place in files if "/" in place}
    in_the_way |= {place for place in files if not found.get(place) and _is_taken(folder / place)}
    in_the_way |= {name for name in subfolders if (folder / name).is_symlink() or (folder / name).is_file()}
    if in_the_way:
        raise Refused(
            "\n".join(
                f"{folder / place} is in the way. export_all did not write it, and it differs from what is stored. "
                "Apply it, or move it away."
                for place in sorted(in_the_way)
            )
        )
    written.removed = sorted(place for place, is_ours in found.items() if is_ours and place not in files)
    written.changed = [
        place for place, content in files.items() if place not in found or (folder / place).read_bytes() != content
    ]
    _replace(folder, {place: files[place] for place in written.changed}, written.removed)
    return written


def _replace(folder: Path, files: dict[str, bytes], removed: list[str]) -> None:
    """All are written aside first, so that a full disk leaves the earlier export whole."""
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder) as aside:
        for number, content in enumerate(files.values()):
            Path(aside, str(number)).write_bytes(content)
        for place in removed:
            (folder / place).unlink()
            with suppress(OSError):  # Others are left.
                (folder / place).parent.rmdir()
        for number, place in enumerate(files):
            (folder / place).parent.mkdir(exist_ok=True)
            Path(aside, str(number)).replace(folder / place)


def _places_for_our_files(folder: Path) -> Iterator[str]:
    yield from (place for place in yaml_files(folder) if place == MARKER or kind_at(place))
    yield from (f"{SCHEMA_FOLDER}/{path.name}" for path in (folder / SCHEMA_FOLDER).glob("*.json"))


def _is_ours(folder: Path, place: str) -> bool:
    """What lies behind a link belongs to another folder."""
    path = folder / place
    if path.resolve() != folder.resolve() / place or not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.read(_SIGNED_WITHIN_BYTES)


def _is_taken(path: Path) -> bool:
    return path.is_symlink() or path.exists()
