"""Whether a line passes its cases."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from cases.declaration import Case
from cases.differences import differences
from cases.playing import Player, Unplayable

_MOST_DIFFERENCES = 50


@dataclass(frozen=True)
class Result:
    name: str
    state: Literal["passed", "failed", "off"]
    differences: list[str] = field(default_factory=list)
    seconds: float = 0


def results_of(player: Player, cases: Iterable[Case]) -> list[Result]:
    return [Result(case.name, "off") if case.off else _result_of(player, case) for case in cases]


def _result_of(player: Player, case: Case) -> Result:
    start = time.perf_counter()
    found = list(islice(_differences(player, case), _MOST_DIFFERENCES + 1))
    found[_MOST_DIFFERENCES:] = ["There are more differences."] * (len(found) > _MOST_DIFFERENCES)
    return Result(case.name, "failed" if found else "passed", found, time.perf_counter() - start)


def _differences(player: Player, case: Case) -> Iterator[str]:
    """Of the first night that has any, since the later ones rest on it."""
    try:
        for number, (night, outcome) in enumerate(zip(case.nights, player.play(case), strict=True), 1):
            if found := list(islice(differences(night.expect, outcome), _MOST_DIFFERENCES + 1)):
                yield from (f"Night {number}. {text}" if len(case.nights) > 1 else text for text in found)
                return
    except Unplayable as error:
        yield str(error)
