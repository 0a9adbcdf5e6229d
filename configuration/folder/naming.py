"""Where a thing's file is. A file is known by its folder and its content, so its name is only for people."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath

from cases.files import SET_UP_MARKER
from configuration.kinds import KINDS
from configuration.kinds.base import Kind

MARKER = SET_UP_MARKER
ENDINGS = (".yaml", ".yml")

_LONGEST_STEM = 80
_PORTABLE = re.compile(rf"[A-Za-z0-9_]([A-Za-z0-9_.@+-]{{0,{_LONGEST_STEM - 2}}}[A-Za-z0-9_-])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def paths_of(kind: Kind, names: Collection[str]) -> dict[str, str]:
    """By name. No two differ only in letter case, and each can be checked out on Linux, macOS and Windows."""
    if not kind.folder:
        return dict.fromkeys(names, f"{kind.key}.yaml")
    spellings = Counter(name.lower() for name in names)
    stems = {name: name if _is_portable(name) and spellings[name.lower()] == 1 else _made_up(name) for name in names}
    made_up = {stem.lower() for name, stem in stems.items() if stem != name}
    stems |= {name: _made_up(name) for name in names if stems[name] == name and name.lower() in made_up}
    return {name: f"{kind.folder}/{stem}{kind.suffix}.yaml" for name, stem in stems.items()}


def kind_at(path: str) -> Kind | None:
    """That of the file at this path within the folder, if it is a place for one."""
    place = PurePosixPath(path)
    if place.suffix.lower() not in ENDINGS:
        return None
    if len(place.parts) == 1:
        return next((kind for kind in KINDS if not kind.folder and kind.key == place.stem), None)
    fitting = [kind for kind in KINDS if kind.folder == place.parts[0] and place.stem.endswith(kind.suffix)]
    return max(fitting, key=lambda kind: len(kind.suffix), default=None)


def _is_portable(name: str) -> bool:
    looks_like_another_kind = any(kind.suffix and name.lower().endswith(kind.suffix) for kind in KINDS)
    return bool(_PORTABLE.fullmatch(name)) and not _WINDOWS_DEVICE.fullmatch(name) and not looks_like_another_kind


def _made_up(name: str) -> str:
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = "-".join(re.findall(r"[a-z0-9]+", unaccented.lower()))[: _LONGEST_STEM - 9]
    return f"{words}-{hashlib.sha256(name.encode()).hexdigest()[:8]}".lstrip("-")
