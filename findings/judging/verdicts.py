"""Why a check's query no longer gives a finding. Only one answer is a fix, and it is found by experiment.

Today's check, with today's date, marks, rules and owners, is asked about other loads:

| Loads | The finding is there | It is not |
| Those that last showed it | Go on | Withdrawn: it would have gone without any new load |
| Today's, with every setback undone | Not checked: it went with the setback | Fixed |
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from django.db.models import Q
from django.utils.module_loading import import_string

from findings.added import DOUBTERS
from findings.judging.holders import is_by_holder, passed_on, unlinked
from findings.judging.setbacks import setbacks, without
from findings.models import Event
from findings.querying.question import Question
from findings.querying.rows import Answer
from ledger.days import Place, place_of
from ledger.reading import Ledger
from lines.engine.errors import LineError

_MOST_RUNS_UNDONE = 10
"""Each takes a query. If it was gone even earlier, the oldest of these is named: it does not show it either."""
_PASSED_ON = "No load put it right. The same access has another holder now, and is a finding of theirs."


class Verdict(NamedTuple):
    kind: Event.Kind
    """`FIXED`, `WITHDRAWN` or `NOT_CHECKED`."""
    text: str = ""
    """Empty for a withdrawal whose cause lies outside the ledger's loads."""
    run: int | None = None


def verdicts(question: Question, answer: Answer, through: int, keys: set[str]) -> dict[str, Verdict]:
    """For findings that today's `answer` lacks, and that were last given when `through` was the ledger's last move."""
    if stale := question.stale():
        return _not_checked(keys, stale)
    try:
        return _by_experiment(question, answer, through, keys)
    except LineError as error:
        return _not_checked(keys, ["The check failed on the loads that last showed it.", str(error)])


def _by_experiment(question: Question, answer: Answer, through: int, keys: set[str]) -> dict[str, Verdict]:
    then = question.on(Ledger(question.ledger.moment, Q(pk__lte=through)))
    found = dict.fromkeys(keys, Verdict(Event.Kind.WITHDRAWN))
    if then.loads == question.loads:
        return found
    earlier = then.answer()
    if not (keys := keys & earlier.lines.keys()):
        return found
    doubted = setbacks(then.ledger, question)
    news = [move for move in question.loads if move.pk > through and place_of(move) not in doubted]
    if not news:
        return found | _not_checked(keys, doubted.values() or ["A load was taken out, and no run has followed."])
    if doubted:
        unproved = keys & _given_without(question, doubted, through)
        found |= _not_checked(unproved, doubted.values())
        keys = keys - unproved
    if warnings := question.warnings():
        return found | _not_checked(keys, warnings)
    if is_by_holder(question.definition):
        gone = {key: earlier[key] for key in keys}
        moved = passed_on(question.definition, gone, answer, answer.lines.keys() - earlier.lines.keys())
        lost = dict(unlinked(gone, then.ledger, question.ledger))
        found |= {key: Verdict(Event.Kind.NOT_CHECKED, why) for key, why in lost.items()}
        found |= dict.fromkeys(moved, Verdict(Event.Kind.WITHDRAWN, _PASSED_ON))
        keys = keys - moved - lost.keys()
    if doubter := DOUBTERS.get(question.definition.id):
        lost = import_string(doubter)({key: earlier[key] for key in keys}, then, question, through)
        found |= {key: Verdict(Event.Kind.NOT_CHECKED, why) for key, why in lost.items()}
        keys = keys - lost.keys()
    return found | dict(_proofs(question, then, through, keys, set(doubted)))


def _proofs(
    question: Question, then: Question, through: int, keys: set[str], undone: set[Place]
) -> Iterator[tuple[str, Verdict]]:
    """Several runs are undone from the newest on. A finding was fixed by the one without which it is back."""
    before, now = ({place_of(move): move for move in each.loads} for each in (then, question))
    news = {place: move for place, move in now.items() if move.pk > through and place not in undone}
    commits = sorted({move.commit for move in news.values()}, key=lambda commit: -commit.pk)[:_MOST_RUNS_UNDONE]
    for commit in commits:
        own = {place for place, move in news.items() if move.commit == commit}
        # A line's first load may have taken the place of one that is gone.
        first_paths = {path for _, path, _ in own - before.keys()}
        undone |= own | {place for place in before.keys() - now.keys() if before[place].path in first_paths}
        proved = keys if commit == commits[-1] or not keys else keys & _given_without(question, undone, through)
        text = f'Run {commit.run_id} of "{commit.line_id}" no longer shows it.'
        yield from ((key, Verdict(Event.Kind.FIXED, text, commit.run_id)) for key in proved)
        keys = keys - proved


def _given_without(question: Question, places: Collection[Place], through: int) -> set[str]:
    return set(question.on(without(places, question.ledger, through)).answer())


def _not_checked(keys: set[str], reasons: Iterable[str]) -> dict[str, Verdict]:
    return dict.fromkeys(keys, Verdict(Event.Kind.NOT_CHECKED, " ".join(reasons)))
