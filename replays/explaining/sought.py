"""The key that someone asks about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.declarations.wording import counted, did_you_mean, listed
from collectorweb.errors import Refused
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.causes.approaches import comparisons
from lines.engine.columns import Mask
from lines.engine.compare.keys import as_one_text
from lines.engine.component import THE_SILO, ComparedKey
from lines.engine.conversion import Notation, convert
from lines.engine.schema import Attribute, Type, type_of
from lines.engine.step import Plan, Step
from lines.engine.values import as_text
from lines.engine.zones import Zone
from lines.reports.rows import equal_as_key

MOST_NEAR_KEYS = 3
_SEPARATORS = "|,"

AliasFinder = Callable[[dict[str, str]], dict[str, list[str]] | None]
"""For the parts of a link's key, the ids and aliases that name the same records. None if it cannot tell."""


@dataclass(frozen=True)
class Sought:
    goal: Step
    """The first step that gives records to the comparison."""
    path: str
    values: dict[str, str]
    """By the parts of the key. A load's silo may be left out."""
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """Other texts by which the input may name the same part."""
    exact: bool = True
    """If not, the input may have it under aliases that are not known."""

    @classmethod
    def of(cls, plan: Plan, given: Sequence[str], path: str, aliases_of: AliasFinder) -> Self:
        """The default `path` is that of the first data filter, or else of the first load. Raises `Refused`."""
        found = sorted(comparisons(plan), key=lambda item: item[1].is_load)
        if not found:
            raise Refused("The line compares nothing, so its records have no key. Debug it in the editor instead.")
        paths = list(dict.fromkeys(key.base.path for _, key in found))
        if path and path not in paths:
            raise Refused(
                f'The run has no comparison "{path}".{did_you_mean(path, paths) or f" It has {listed(paths)}."}'
            )
        goal, key = next(item for item in found if item[1].base.path == (path or paths[0]))
        values = _by_part(key, given)
        aliases = (
            {}
            if key.exact
            else aliases_of({name: text for name, text in values.items() if key.parts[name] != THE_SILO})
        )
        return cls(goal, key.base.path, values, aliases or {}, aliases is not None)

    @property
    def zone(self) -> Zone:
        return self.goal.line.zone

    def among(self, key: ComparedKey, batch: Batch) -> Mask:
        """The records that have it, going by the attributes that they have now."""
        owners, parts = key.of(batch)
        return columns.any_per_row(self.in_columns(dict(zip(key.parts, parts, strict=True))), owners, len(batch))

    def nearly_among(self, key: ComparedKey, batch: Batch) -> list[str]:
        """The first few keys that differ from it at most in letter case, or in zeros and spaces at their ends."""
        parts = {
            name: as_one_text(as_text(part, self.zone)) for name, part in zip(key.parts, key.of(batch)[1], strict=True)
        }
        alike = [pc.equal(_bare(parts[name]), _bare(pa.array([text]))[0]) for name, text in self.values.items()]
        rows = np.flatnonzero(np.all(list(map(columns.mask_of, alike)), axis=0))[:MOST_NEAR_KEYS].tolist()
        return [", ".join(f'{name} "{parts[name][row].as_py()}"' for name in self.values) for row in rows]

    def in_columns(self, parts: dict[str, pa.Array]) -> Mask:
        equal = [
            np.any([self._equal(parts[name], each) for each in (text, *self.aliases.get(name, ()))], axis=0)
            for name, text in self.values.items()
        ]
        return np.asarray(np.all(equal, axis=0))

    def _equal(self, column: pa.Array, text: str) -> Mask:
        if text and (kind := type_of(column)) is not Type.STRING:
            # 007 and 7.0 are the Number 7, as they are in the input.
            typed = convert(pa.array([text]), Attribute("key", kind), Notation(self.zone)).column
            text = as_text(typed, self.zone)[0].as_py() or text
        return equal_as_key(as_text(column, self.zone), text)


def _bare(texts: pa.Array) -> pa.Array:
    return pc.utf8_ltrim(pc.utf8_trim_whitespace(pc.utf8_lower(texts)), "0")


def _by_part(key: ComparedKey, given: Sequence[str]) -> dict[str, str]:
    whole, own = list(key.parts), [name for name, attribute in key.parts.items() if attribute != THE_SILO]
    if not any(given):
        raise Refused(f"Give a value of the key, {', '.join(own)}.")
    split = [given[0].split(separator) for separator in _SEPARATORS if len(given) == 1]
    for values in (given, *split):
        for names in (whole, own):
            if len(values) == len(names):
                return {name: text for name, text in zip(names, values, strict=True) if text or name in own}
    raise Refused(
        f'The key of "{key.base.path}" is {", ".join(whole)}. '
        f"Give {counted(len(whole), 'value')}{', in that order' * (len(whole) > 1)}, and not {len(given)}."
    )
