"""Makes a run again as often as it takes to have followed every record that has a part in a key: usually once."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass

from collectorweb.errors import Refused
from lines.engine.context import RunContext
from lines.engine.errors import LineError
from lines.engine.sequencer import Sequencer
from lines.engine.step import Plan
from lines.engine.tables import UnreadableTable
from replays.explaining.follower import MOST_RECORDS, Follower
from replays.explaining.shortcuts import EveryShortcut, Shortcuts
from replays.explaining.sought import AliasFinder, Sought

Planner = Callable[[], AbstractContextManager[Plan]]
"""Plans the same run anew."""

_MOST_PASSES = 6
"""One to find the records, one to follow them, and one for each join whose secondary records come from a join."""


@dataclass(frozen=True)
class Question:
    key: Sequence[str]
    comparison: str = ""
    with_matches: bool = False
    """The secondary records that its joins found are followed too."""
    failed: bool = False
    """The run did."""
    aliases_of: AliasFinder = lambda key: None


@dataclass(frozen=True)
class Followed:
    follower: Follower
    run: RunContext
    error: str
    complete: bool
    """No limit kept a record from being followed."""


def follow(planned: Planner, question: Question) -> Followed:
    wanted: set[int] = set()
    for _ in range(_MOST_PASSES):
        with planned() as plan:
            follower, error = _one_pass(plan, question, wanted)
        needed = follower.seen.serials | (follower.diary.candidates if question.with_matches else set())
        records = follower.identities.origins(needed)
        missing = records - follower.followed_serials
        if not missing or len(follower.roots) == MOST_RECORDS:
            break
        wanted |= set(sorted(missing)[: MOST_RECORDS - len(follower.roots)]) | follower.followed_serials
    return Followed(follower, plan.line.run, error, not missing and not follower.cut_short)


def _one_pass(plan: Plan, question: Question, wanted: set[int]) -> tuple[Follower, str]:
    """It leaves out what gathers until the run's end, which is loads and plans."""
    try:
        sought = Sought.of(plan, question.key, question.comparison, question.aliases_of)
    except Refused:
        plan.dispose()
        raise
    follower = Follower(plan, sought, wanted, Shortcuts() if question.failed else EveryShortcut(plan, sought))
    plan.show_to(follower)
    try:
        with closing(Sequencer(plan).run()) as batches:
            for _ in batches:
                pass
    except LineError as error:
        if isinstance(error, UnreadableTable):
            raise
        return follower, str(error)
    finally:
        for gatherer in plan.line.run.gatherers.values():
            gatherer.close()
    follower.doubt_silent_drops()
    return follower, ""
