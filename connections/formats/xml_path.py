"""The simple XPaths that say where an XML document's records are."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from connections.formats import sparse
from connections.formats.records import FormatError

_NAME = r"[^\W\d][\w.-]*+"
_STEP = re.compile(rf"(//?)(?:{_NAME}:)?({_NAME}|\*)")
_MAX_PATHS = 1_000


def check_record_path(path: str) -> None:
    """Raises `ValueError` unless `path` is empty, or made of names or `*`, each after `/` or `//`."""
    if _STEP.sub("", path):
        raise ValueError(f'"{path}" is not a simple path from the root, such as /staff/person, //person or /staff/*.')


@dataclass
class _Level:
    path: str
    progress: frozenset[int]
    """Each number of steps that the way down to this element can have matched."""
    is_record: bool
    below: "dict[str, _Level]" = field(default_factory=dict)


class RecordFinder:
    """Follows a document element by element, and tells the records from the rest."""

    def __init__(self, record_path: str) -> None:
        check_record_path(record_path)
        self._record_path = record_path or "/*/*"
        self._steps: list[tuple[str, str]] = _STEP.findall(self._record_path)
        self._open = [_Level("", frozenset({0}), False)]
        self._levels: list[_Level] = []
        self._found = False
        self._counts: Counter[str] = Counter()
        self._structured: set[str] = set()

    @property
    def records_may_nest(self) -> bool:
        return any(axis == "//" for axis, _ in self._steps)

    def may_be_record(self, name: str) -> bool:
        return self._steps[-1][1] in (name, "*")

    def has_record_at(self, names: Iterable[str]) -> bool:
        """Whether these steps lead from the present element to a record."""
        level = self._open[-1]
        for name in names:
            level = level.below.get(name) or self._new_level(level, name)
        return level.is_record

    def enter(self, name: str, has_attributes: bool) -> bool:
        """Goes into an element, and says whether it is a record."""
        parent = self._open[-1]
        level = parent.below.get(name) or self._new_level(parent, name)
        self._open.append(level)
        if level.is_record:
            self._found = True
        elif not self._found and name in parent.below:
            self._counts[level.path] += 1
            self._structured.update((parent.path, level.path) if has_attributes else (parent.path,))
        return level.is_record

    def leave(self) -> None:
        self._open.pop()

    def finish(self) -> None:
        """Raises `FormatError` if there was no record, unless the place for them is there and empty."""
        if self._found or self._is_empty():
            return
        paths = [path for path, _ in self._counts.most_common() if self._looks_like_record(path)]
        paths.sort(key=lambda path: path.count("/"))
        raise FormatError(
            f'No element matches "{self._record_path}". '
            f"Set `record_path` to one of the paths found: {sparse.some_of(paths or self._counts)}."
        )

    def _is_empty(self) -> bool:
        last = len(self._steps) - 1
        names_container = self._steps[last][0] == "/"
        containers = [level for level in self._levels if names_container and last in level.progress]
        root = self._levels[0]
        if not containers and root.progress:
            containers = [root]
        return bool(containers) and not any(
            self._looks_like_record(child.path) for container in containers for child in container.below.values()
        )

    def _looks_like_record(self, path: str) -> bool:
        return self._counts[path] > 1 or path in self._structured

    def _new_level(self, parent: _Level, name: str) -> _Level:
        progress = set()
        for done in parent.progress - {len(self._steps)}:
            axis, wanted = self._steps[done]
            if axis == "//":
                progress.add(done)
            if wanted in (name, "*"):
                progress.add(done + 1)
        level = _Level(f"{parent.path}/{name}", frozenset(progress), len(self._steps) in progress)
        if len(self._levels) < _MAX_PATHS:
            parent.below[name] = level
            self._levels.append(level)
        return level
