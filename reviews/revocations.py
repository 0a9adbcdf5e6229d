"""Turns decisions to revoke into findings, and says what has become of each."""

import logging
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
from findings.models.other_teams import without_names
from findings.querying.rows import key_of
from ledger.keys import normal_key
from lines.engine.tables import UnreadableTable
from lines.runs.queue import send_task
from reviews.describing import Describer, Item
from reviews.models import Revocation, Round
from reviews.proving import note_what_is_gone
from reviews.reasons import Why
from reviews.slices import Slices
from reviews.standing import KEPT, REVOKED
from reviews.tables import Numbers, Tables
from reviews.wording import day_in_words

logger = logging.getLogger(__name__)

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
    has_changed = False
    for round in rounds_behind().order_by("pk"):
        try:
            has_changed |= _bring_in_line(round)
        except UnreadableTable as error:
            logger.error("The revocations of %s cannot become findings. %s", round, error)
    if has_changed:
        evaluate_soon()
    note_what_is_gone()


def outcomes_of(round: Round) -> Slices[Outcome]:
    """A finding that is beyond the present sight counts all the same, but is not given."""
    revocations, describer = round.revocations.select_related("overruled_in"), Describer.of(round)
    with sight.seeing(sight.EVERYTHING):
        check = Check.objects.filter(pk=Revocation.CHECK).first()
        doubt = check.not_checked if check else "It has not been looked for yet."
    doubt = without_names(doubt)

    def fetch(part: slice) -> list[Outcome]:
        rows, found = list(revocations[part]), []
        keys = [row.finding_key for row in rows]
        every, shown = (_findings(manager.all(), keys) for manager in (Finding._base_manager, Finding.objects))
        for item, row in zip(describer.items(np.array([row.item for row in rows], np.int64)), rows, strict=True):
            found.append(Outcome(item, row, shown.get(row.finding_key), *_fate(row, every.get(row.finding_key), doubt)))
        return found

    return Slices(revocations.count(), fetch)


def _findings(among: QuerySet[Finding], keys: list[str]) -> dict[str, Finding]:
    parts = (keys[start : start + _AT_ONCE] for start in range(0, len(keys), _AT_ONCE))
    return {each.key: each for part in parts for each in among.filter(of_check=Revocation.CHECK, key__in=part)}


def _fate(revocation: Revocation, finding: Finding | None, doubt: str) -> tuple[date | None, str]:
    """The day since which it is gone, and a sentence. `doubt` is why the check is not checked."""
    day = timezone.localdate(revocation.gone_at) if revocation.gone_at else None
    gone = f"Gone on {day_in_words(day)}" if day else ""
    if revocation.overruled_in:
        return None, f"{gone}, but it came back. " * bool(
            day
        ) + f"Kept after all, in round {revocation.overruled_in.number}."
    if finding is None or finding.state not in (State.OPEN, State.WAIVED):
        if not revocation.gone_at:
            return None, f"Not known to be gone. {doubt or 'No load has proved it.'}"
        if finding and finding.state == State.WITHDRAWN and finding.opened_at > revocation.gone_at:
            return None, f"{gone}, but it came back. No load has proved it gone since."
        return day, f"{gone}. It may have come back since. {doubt}" if doubt else f"{gone}."
    if day:
        return None, f"{gone}, but back since {day_in_words(timezone.localdate(finding.opened_at))}."
    if finding.not_checked or doubt:
        return None, f"Not known to be gone. {finding.not_checked or doubt}"
    return None, "Still there, and waived." if finding.state == State.WAIVED else "Still there."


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
        if Revocation.objects.bulk_create(wanted.values(), batch_size=500):
            install_builtin(wanted=Revocation.CHECK)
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
