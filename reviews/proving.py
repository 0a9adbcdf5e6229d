"""Finds the load that first showed revoked access gone. The proof is that of any finding."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q

from findings.evaluation import ledger_now
from findings.judging.setbacks import setbacks
from findings.judging.verdicts import verdicts
from findings.models import Check, Event, Finding, State
from findings.querying.question import Question
from ledger.concepts import LOAD_PATHS
from ledger.reading import Ledger
from lines.engine.errors import LineError
from lines.models import Commit
from reviews.lost_sight import unproved
from reviews.models import Revocation

_MOST_COMMITS_BACK = 200


def note_what_is_gone() -> None:
    """Access that went before its reviewer answered never was a finding, so it is judged here."""
    findings = Finding.objects.filter(of_check=Revocation.CHECK, key=OuterRef("finding_key"))
    came_back = findings.filter(opened_at__gt=OuterRef("gone_at"))
    without_a_day = Revocation.objects.filter(Q(gone_at=None) | Q(Exists(came_back)), overruled_in=None)
    by_round = defaultdict(list)
    for revocation in without_a_day.exclude(Exists(findings.unresolved())).select_related("round"):
        by_round[revocation.round].append(revocation)
    if not by_round or not (
        check := Check.objects.filter(pk=Revocation.CHECK, builtin=True).select_related("revision").first()
    ):
        return
    question = Question(check.definition, ledger_now(), builtin=True)
    for round, revocations in by_round.items():
        fixed = check.findings.filter(state=State.FIXED, closed_at__gte=round.started_at)
        keys = {each.finding_key for each in revocations}
        proved = keys.intersection(fixed.values_list("key", flat=True))
        try:
            answer = question.answer()
            proved -= answer.lines.keys()
            if absent := keys - proved - answer.lines.keys():
                judged = verdicts(question, answer, round.through, absent)
                proved |= {key for key, verdict in judged.items() if verdict.kind == Event.Kind.FIXED}
            commits = dict(_first_without(question, round.through, proved))
        except LineError:
            continue  # The check meets the same fault, and says that it is not checked.
        for each in revocations:
            if commit := commits.get(each.finding_key):
                Revocation.objects.filter(pk=each.pk).update(gone_at=commit.at, gone_by_run=commit.run_id)


def _first_without(question: Question, through: int, keys: set[str]) -> Iterator[tuple[str, Commit]]:
    """Goes back through the commits since the move `through`, until each is there again, or may be.

    It stops early at loads that only said less, so a day may be too late but never too early.
    """
    paths = [path for path, concept in LOAD_PATHS.items() if concept in question.concepts]
    moves = question.ledger.log.filter(pk__gt=through, path__in=paths).select_related("commit").order_by("-pk")
    first_moves = list({move.commit: move.pk for move in moves[: len(paths) * _MOST_COMMITS_BACK]}.items())
    frozen = question.on(Ledger(question.ledger.moment, Q(pk__lte=through)))
    held = None
    for commit, first_move in first_moves:
        if not keys:
            return
        before = question.on(Ledger(question.ledger.moment, Q(pk__lt=first_move)))
        stops = commit == first_moves[-1][0] or setbacks(frozen.ledger, before)
        ended = keys if stops else keys & before.answer().lines.keys()
        if others := keys - ended:
            held = held or frozen.answer()
            ended |= unproved({key: held[key] for key in others if key in held}, frozen, before, through).keys()
        yield from ((key, commit) for key in ended)
        keys = keys - ended
