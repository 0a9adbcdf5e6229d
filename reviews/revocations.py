"""Turns decisions to revoke into findings, and says what has become of each."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from collectorweb import sight
from collectorweb.declarations.wording import listed
from findings.checks.revisions import install_builtin
from findings.evaluation import evaluate_soon
from findings.models import Check, Finding, State
from findings.querying.rows import key_of
from ledger.keys import normal_key
from lines.runs.queue import send_task
from reviews.describing import Describer, Item
from reviews.models import Revocation, Round
from reviews.proving import note_what_is_gone
from reviews.reasons import Why
from reviews.slices import Slices
from reviews.standing import KEPT, REVOKED
from reviews.tables import Numbers, Tables
from reviews.wording import day_in_words

_AT_ONCE = 900
_ACCESS = ("account_silo", "account", "kind", "silo", "record_id")
_ITEMS_IN_A_REQUEST = 50_000


@dataclass(frozen=True)
class Outcome:
    item: Item
    revocation: Revocation
    finding: Finding | None
    gone_on: date | None
    """None while it is there, is back, or is not known to be gone."""
    words: str


def rounds_behind() -> QuerySet[Round]:
    return Round.objects.filter(last_act__gt=F("revocations_through"))


def follow_soon() -> None:
    """Once the transaction has committed. A large round is left to a worker."""
    if rounds_behind().filter(items__gt=_ITEMS_IN_A_REQUEST).exists():
        send_task("reviews.revocations.follow")
    else:
        transaction.on_commit(follow, robust=True)


@sight.seeing(sight.EVERYTHING)
def follow() -> None:
    """Brings the revocations in line with the decisions, and the findings with those."""
    changed = [round for round in rounds_behind().order_by("pk") if _bring_in_line(round)]
    if changed:
        install_builtin(wanted=Revocation.CHECK)
        evaluate_soon()
    note_what_is_gone()


def outcomes_of(round: Round) -> Slices[Outcome]:
    revocations, describer = round.revocations.select_related("overruled_in__campaign"), Describer.of(round)
    check = Check.objects.filter(pk=Revocation.CHECK).first()

    def fetch(part: slice) -> list[Outcome]:
        rows, findings = list(revocations[part]), {}
        for start in range(0, len(rows), _AT_ONCE):
            keys = [row.finding_key for row in rows[start : start + _AT_ONCE]]
            findings |= {
                finding.key: finding for finding in Finding.objects.filter(of_check=Revocation.CHECK, key__in=keys)
            }
        items = describer.items(np.array([row.item for row in rows], np.int64))
        return [
            _outcome(item, row, findings.get(row.finding_key), check) for item, row in zip(items, rows, strict=True)
        ]

    return Slices(revocations.count(), fetch)


def _outcome(item: Item, revocation: Revocation, finding: Finding | None, check: Check | None) -> Outcome:
    day = timezone.localdate(revocation.gone_at) if revocation.gone_at else None
    is_there = finding is not None and finding.state in (State.OPEN, State.WAIVED)
    doubt = check.not_checked if check else "It has not been looked for yet."
    if revocation.overruled_in:
        words = f"Kept after all, in round {revocation.overruled_in.number}."
        return Outcome(
            item, revocation, finding, None, f"Gone on {day_in_words(day)}, and back since. {words}" if day else words
        )
    if day and not is_there:
        return Outcome(item, revocation, finding, day, f"Gone on {day_in_words(day)}.")
    if finding and is_there and day:
        words = f"Gone on {day_in_words(day)}, but back since {day_in_words(timezone.localdate(finding.opened_at))}."
    elif finding and is_there and not (finding.not_checked or doubt):
        words = "Still there, and waived." if finding.state == State.WAIVED else "Still there."
    else:
        words = f"Not known to be gone. {(finding and finding.not_checked) or doubt or 'No load has proved it.'}"
    return Outcome(item, revocation, finding, None, words)


def _bring_in_line(round: Round) -> bool:
    """Whether anything changed. The rows are worked out before the round is locked, so that reviewers need not wait."""
    describer = Describer.of(round)
    wanted = _revocations_in(round, describer)
    with transaction.atomic():
        round.lock()
        if round.revocations_through >= describer.standing.last_act:
            return False
        stale = []
        for stored in round.revocations.all():
            same = wanted.get(stored.item)
            if same and (same.decided_at, same.kept_too) == (stored.decided_at, stored.kept_too):
                del wanted[stored.item]
                continue
            stale.append(stored.pk)
            if same:
                same.gone_at, same.gone_by_run = stored.gone_at, stored.gone_by_run
        for start in range(0, len(stale), _AT_ONCE):
            Revocation.objects.filter(pk__in=stale[start : start + _AT_ONCE]).delete()
        Revocation.objects.bulk_create(wanted.values(), batch_size=500)
        round.revocations_through = describer.standing.last_act
        round.save(update_fields=["revocations_through"])
        return _overrule(round, describer) or bool(stale or wanted)


def _revocations_in(round: Round, describer: Describer) -> dict[int, Revocation]:
    numbers, found = np.flatnonzero(describer.standing.choice == REVOKED), {}
    items = Slices(len(numbers), lambda part: describer.items(numbers[part]))
    for item, access in zip(items, _access_of(describer.tables, numbers), strict=True):
        assert item.decided_at
        found[item.number] = Revocation(
            round=round,
            item=item.number,
            finding_key=key_of(zip(("silo", "id", "kind", "held_silo", "held"), access, strict=True)),
            decided_by=item.decided_by,
            decided_at=item.decided_at,
            kept_too=listed(item.kept_too, 5).replace("\0", "") if item.kept_too else "",
            **dict(zip(_ACCESS, access, strict=True)),
        )
    return found


def _overrule(round: Round, describer: Describer) -> bool:
    """A later round of the same campaign can keep what an earlier one revoked. Its reviewer was told of that."""
    tables = describer.tables
    was_revoked = (tables.items["reasons"] & Why.REVOKED) > 0
    kept = set(map(_as_matched, _access_of(tables, np.flatnonzero(was_revoked & (describer.standing.choice == KEPT)))))
    earlier = Revocation.objects.filter(round__campaign=round.campaign_id, round__number__lt=round.number)
    changed = []
    for revocation in [*earlier.filter(overruled_in=None), *round.overruled.all()] if was_revoked.any() else ():
        is_kept = _as_matched(tuple(getattr(revocation, name) for name in _ACCESS)) in kept
        if is_kept != (revocation.overruled_in_id is not None):
            revocation.overruled_in = round if is_kept else None
            changed.append(revocation)
    Revocation.objects.bulk_update(changed, ["overruled_in"], batch_size=200)
    return bool(changed)


def _access_of(tables: Tables, items: Numbers) -> list[tuple[str, ...]]:
    accounts, things = tables.items["account"][items], tables.items["thing"][items]
    of_accounts = [tables.accounts.values(name, accounts) for name in ("silo", "id")]
    return list(
        zip(*of_accounts, *(tables.things.values(name, things) for name in ("kind", "silo", "id")), strict=True)
    )


def _as_matched(access: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(normal_key, access))
