"""Why a check's query no longer gives a finding. Only one answer is a fix, and it is found by experiment.

Today's check, with today's date, marks, rules and owners, is asked about other loads:

| Loads | The finding is there | It is not |
| Those that last showed it | Go on | Withdrawn: it would have gone without any new load |
| Today's, with every setback undone | Not checked: it went with the setback | Fixed |
"""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Q

from findings.judging.setbacks import setbacks, without
from findings.models import Event
from findings.querying.question import Question
from ledger.concepts import LOAD_PATHS
from ledger.days import place_of, snapshot_of
from ledger.derived.loads import silo_counts
from ledger.reading import Ledger
from lines.engine.errors import LineError
from lines.models import Commit, Move


class Verdict(NamedTuple):
    kind: Event.Kind
    """`FIXED`, `WITHDRAWN` or `NOT_CHECKED`."""
    text: str = ""
    """Empty for a withdrawal, whose cause lies outside the ledger's loads."""
    run: int | None = None


def verdicts(question: Question, through: int, silos: dict[str, str]) -> dict[str, Verdict]:
    """For findings that were last given when `through` was the ledger's last move. `silos` has each one's, by key."""
    if stale := question.stale():
        return dict.fromkeys(silos, Verdict(Event.Kind.NOT_CHECKED, " ".join(stale)))
    try:
        return _by_experiment(question, through, silos)
    except LineError as error:
        text = f"The check could not be tried on the loads that last showed it, so nothing proves a fix. {error}"
        return dict.fromkeys(silos, Verdict(Event.Kind.NOT_CHECKED, text))


def showing_load(loads: Collection[Move], silo: str) -> Move | None:
    """Of the loads that may have caused a change, the newest that has the finding's silo, or else the newest."""
    by_runs = [move for move in loads if move.commit.kind == Commit.Kind.RUN]
    own = [
        move for move in by_runs if len(by_runs) > 1 and silo in silo_counts(LOAD_PATHS[move.path], snapshot_of(move))
    ]
    return max(own or by_runs, key=lambda move: move.pk, default=None)


def _by_experiment(question: Question, through: int, silos: dict[str, str]) -> dict[str, Verdict]:
    now = question.ledger
    then = question.on(Ledger(now.moment, Q(pk__lte=through)))
    found = dict.fromkeys(silos, Verdict(Event.Kind.WITHDRAWN))
    if then.loads == question.loads:
        return found
    keys = silos.keys() & then.answer().lines.keys()
    doubted = setbacks(then.ledger, now, question.concepts) if keys else {}
    news = [move for move in question.loads if move.pk > through and place_of(move) not in doubted]
    if doubted:
        unproved = keys & question.on(without(doubted, now, through)).answer().lines.keys() if news else keys
        found |= dict.fromkeys(unproved, Verdict(Event.Kind.NOT_CHECKED, " ".join(doubted.values())))
        keys = keys - unproved
    by_silo = {silo: _proof(question, news, silo) for silo in {silos[key] for key in keys}}
    return found | {key: by_silo[silos[key]] for key in keys}


def _proof(question: Question, news: list[Move], silo: str) -> Verdict:
    if warnings := question.warnings():
        return Verdict(Event.Kind.NOT_CHECKED, " ".join(warnings))
    if not (load := showing_load(news, silo)):
        return Verdict(Event.Kind.NOT_CHECKED, "A load was taken out, and no run has loaded anything since.")
    commit = load.commit
    return Verdict(Event.Kind.FIXED, f'Run {commit.run_id} of "{commit.line_id}" no longer shows it.', commit.run_id)
