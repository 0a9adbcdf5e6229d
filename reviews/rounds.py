"""Previews, starts and closes a campaign's rounds."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from collectorweb import sight
from collectorweb.audit import AuditKind, record
from collectorweb.bounding.sights import ledger_is_narrowed, seeing_from
from collectorweb.errors import Explained, Refused
from collectorweb.sensitive.marks import as_an_outsider
from findings.evaluation import is_a_request, ledger_now
from ledger.concepts import Concept
from ledger.reading import Ledger
from ledger.sql_views import describe_loads
from lines.models.stored import lock_if_free
from lines.runs.queue import send_task
from reviews.campaigns import next_start_of, problems, refuse_if_any
from reviews.counting import Counts, counts_by_reviewer, sum_of
from reviews.deciding import lock_open
from reviews.declaration import CampaignDefinition
from reviews.describing import Describer, Item
from reviews.freezing import Frozen, freeze
from reviews.mail_queue import queue, tell_the_owner
from reviews.matching import names_of
from reviews.models import Campaign, FrozenSilo, Mail, Reviewer, Round
from reviews.reasons import DETOURS, Detour
from reviews.revocations import follow_soon
from reviews.selves import selves_named
from reviews.standing import at_the_start
from reviews.tables import Numbers, remove_tables, write_tables

logger = logging.getLogger(__name__)

_RECORDS_IN_A_REQUEST = 100_000
"""With a larger ledger, a worker starts the round."""
_SAMPLE = 20


@dataclass(frozen=True)
class Load:
    name: str
    mail: str
    items: int
    questions: int
    is_fallback: bool


@dataclass(frozen=True)
class Preview:
    items: int
    questions: int
    loads: list[Load]
    """The largest first."""
    nobody: int
    nobody_why: list[tuple[str, int]]
    nobody_sample: list[Item]
    fallback_why: list[tuple[str, int]]
    warnings: list[str]


def preview(campaign: Campaign) -> Preview:
    """What a round would be if it started now."""
    definition = campaign.definition
    refuse_if_any(problems(definition))
    previous = campaign.rounds.exclude(folder="").order_by("number").last()
    with _as_it_sees(campaign):
        frozen = _frozen(ledger_now(), definition, previous)
    standing = at_the_start(frozen.tables)
    counts, detours = counts_by_reviewer(frozen.tables, standing), frozen.tables.items["detour"]
    fallbacks = set(np.unique(standing.holder[detours > 0]).tolist())
    loads = [
        Load(each.name, each.mail, counts[each.number].items, counts[each.number].questions, each.number in fallbacks)
        for each in frozen.reviewers
        if each.number in counts
    ]
    total = sum_of(list(counts.values()))
    return Preview(
        items=total.items,
        questions=total.questions,
        loads=sorted(loads, key=lambda load: (-load.questions, load.name)),
        nobody=counts.get(0, Counts()).items,
        nobody_why=_tally(detours[standing.holder == 0]),
        nobody_sample=Describer(frozen.tables, standing).items(np.flatnonzero(standing.holder == 0)[:_SAMPLE]),
        fallback_why=_tally(detours[standing.holder > 0]),
        warnings=[*frozen.warnings, *_warnings_of_strangers(frozen), *_warnings_of_mail(definition, loads)],
    )


def start(campaign: Campaign, by: User | None, now: datetime | None = None, ledger: Ledger | None = None) -> Round:
    """The round is open, has failed, or is left to a worker. Another `ledger` than today's is for demo data."""
    with transaction.atomic():
        campaign.lock()
        refuse_if_any(problems(campaign.definition))
        round = add_round(campaign, by, now or timezone.now())
    if ledger is None and _takes_long():
        send_task("reviews.rounds.finish_starting", round.pk)
    else:
        finish_starting(round.pk, ledger)
    round.refresh_from_db()
    campaign.refresh_from_db()
    return round


def add_round(campaign: Campaign, by: User | None, now: datetime) -> Round:
    """The caller has locked the campaign. The round has yet to freeze its day."""
    if campaign.rounds.filter(state__in=Round.UNFINISHED).exists():
        raise Refused("A round of this campaign is under way already. Close it before you start another.", "under_way")
    campaign.rounds.filter(state=Round.State.FAILED).delete()
    definition, today = campaign.definition, timezone.localdate(now)
    number = (campaign.rounds.aggregate(last=Max("number"))["last"] or 0) + 1
    due_on = today + timedelta(days=definition.days_to_decide)
    if definition.due_on and number == 1 and by:
        if definition.due_on < today:
            raise Refused(f"Its due date, {definition.due_on}, has passed. Choose a later one.", "invalid")
        due_on = definition.due_on
    round = campaign.rounds.create(
        number=number, document=definition.to_data(), started_at=now, started_by=by, due_on=due_on
    )
    if by:
        campaign.paused = ""
    campaign.next_start_on = next_start_of(campaign)
    campaign.save(update_fields=["paused", "next_start_on"])
    record(AuditKind.DECISION, "started the campaign", round, by=by)
    return round


@sight.seeing(sight.EVERYTHING)
def finish_starting(number: int, ledger: Ledger | None = None) -> None:
    """It does nothing if another process is at it, or has done it."""
    with lock_if_free(f"round-{number}") as is_free:
        round = Round.objects.filter(pk=number, state=Round.State.STARTING).first() if is_free else None
        if not round:
            return
        try:
            _freeze_and_open(round, ledger)
        except Explained as error:
            _fail(round, str(error))
        except Exception as error:
            logger.exception("%s met an unexpected error.", round)
            _fail(round, f"Collectorweb met a fault of its own ({type(error).__name__}). See its log.")


@transaction.atomic
def close(round: Round, by: User | None, now: datetime | None = None) -> None:
    """What is undecided stays so. It is neither kept nor revoked."""
    round.lock()
    if round.state == Round.State.CLOSED:
        return
    if not round.is_open:
        raise Refused("This round has not started, so it cannot be closed.", "changed")
    round.state, round.closed_at, round.closed_by = Round.State.CLOSED, now or timezone.now(), by
    round.save(update_fields=["state", "closed_at", "closed_by"])
    round.mails.filter(status=Mail.Status.PENDING).exclude(reviewer=None).update(status=Mail.Status.DROPPED)
    if by is None:
        tell_the_owner(round, Mail.Kind.CLOSED, round.closed_at)
    record(AuditKind.DECISION, "closed the campaign", round, by=by)
    follow_soon()


@transaction.atomic
def change_due_date(round: Round, day: date, by: User | None) -> None:
    lock_open(round)
    if not timezone.localdate() <= day <= timezone.localdate() + timedelta(days=365):
        raise Refused("Choose a day from today on, and at most a year ahead.", "invalid")
    if day != round.due_on:
        changes = [("Due date", str(round.due_on), str(day))]
        round.due_on, round.escalated_at = day, None
        round.save(update_fields=["due_on", "escalated_at"])
        record(AuditKind.SETTING, "changed the due date of the campaign", round, by=by, changes=changes)


@transaction.atomic
def pause(campaign: Campaign, by: User | None) -> None:
    campaign.lock()
    if not campaign.paused:
        campaign.paused = f"{by or 'The command line'} paused it on {timezone.localdate()}."
        campaign.save(update_fields=["paused"])
        record(AuditKind.SETTING, "paused the campaign", campaign, by=by)


@transaction.atomic
def resume(campaign: Campaign, by: User | None) -> None:
    """Reviewers are not held to a due date that passed while they were not reminded."""
    campaign.lock()
    if not campaign.paused:
        return
    campaign.paused = ""
    campaign.save(update_fields=["paused"])
    record(AuditKind.SETTING, "resumed the campaign", campaign, by=by)
    for round in campaign.rounds.filter(state=Round.State.OPEN):
        if round.due_on < timezone.localdate():
            change_due_date(round, timezone.localdate() + timedelta(days=7), by)
        queue(round, round.reviewers.filter(has_left=False), Mail.Kind.REMINDER, timezone.now())


@contextmanager
def _as_it_sees(campaign: Campaign) -> Iterator[None]:
    """Reviewers need no role, so no sensitive value is frozen."""
    with seeing_from(campaign.team_id), as_an_outsider():
        yield


def _frozen(ledger: Ledger, definition: CampaignDefinition, previous: Round | None) -> Frozen:
    frozen = freeze(ledger, definition, previous)
    if ledger_is_narrowed():
        frozen.warnings.append("It leaves out the silos of other teams.")
    return frozen


def _freeze_and_open(round: Round, ledger: Ledger | None) -> None:
    definition, previous = round.definition, round.previous
    refuse_if_any(problems(definition))
    with _as_it_sees(round.campaign):
        ledger = Ledger(ledger.moment, Q(pk__in=ledger.log.values("pk"))) if ledger else ledger_now()
        frozen = _frozen(ledger, definition, previous)
        round.through, round.warnings = ledger.log.aggregate(last=Max("pk"))["last"], frozen.warnings
        round.loads = [load | {"loaded_at": load["loaded_at"].isoformat()} for load in describe_loads(ledger)]
        is_encrypted = ledger.is_encrypted(f"{concept}_rows" for concept in Concept)
    tables = frozen.tables
    write_tables(round, tables, is_encrypted or bool(previous and previous.sealed_key))
    round.state, round.items, round.questions = Round.State.OPEN, len(tables.items), len(tables.question_starts) - 1
    round.tended_on = timezone.localdate(round.started_at)
    silos = {
        silo
        for each in (tables.people, tables.accounts, tables.things)
        for silo in each.table["silo"].unique().to_pylist()
    }
    for reviewer in frozen.reviewers:
        reviewer.round = round
    with transaction.atomic():
        round.save()
        FrozenSilo.objects.bulk_create(FrozenSilo(round=round, name=silo) for silo in sorted(silos))
        Reviewer.objects.bulk_create(frozen.reviewers, batch_size=500)
        queue(round, round.reviewers.all(), Mail.Kind.INVITATION, round.started_at)
        if round.started_by is None:
            tell_the_owner(round, Mail.Kind.STARTED, round.started_at)


@transaction.atomic
def _fail(round: Round, error: str) -> None:
    remove_tables(round.folder)
    campaign = round.campaign
    campaign.lock()
    Round.objects.filter(pk=round.pk).update(state=Round.State.FAILED, error=error.replace("\0", ""))
    tomorrow, planned = timezone.localdate(round.started_at) + timedelta(days=1), next_start_of(campaign)
    campaign.next_start_on = planned and max(planned, tomorrow)
    campaign.save(update_fields=["next_start_on"])
    if round.started_by is None:
        tell_the_owner(round, Mail.Kind.FAILED, round.started_at)


def _takes_long() -> bool:
    return (
        is_a_request()
        and sum(move.snapshot.records for move in Ledger.at().loads if move.snapshot) > _RECORDS_IN_A_REQUEST
    )


def _tally(detours: Numbers) -> list[tuple[str, int]]:
    causes, counts = np.unique(detours[detours > 0], return_counts=True)
    return sorted(
        zip((DETOURS[Detour(cause)] for cause in causes), counts.tolist(), strict=True), key=lambda each: -each[1]
    )


def _warnings_of_strangers(frozen: Frozen) -> list[str]:
    users = dict.fromkeys(each.user for each in frozen.reviewers if each.user)
    return [
        f"{user} is no person of the ledger by name or mail address, so they may be asked about their own access. "
        "An admin can give the user the address that the ledger has."
        for user in users
        if not selves_named(frozen.tables.people, names_of(user)).people
    ]


def _warnings_of_mail(definition: CampaignDefinition, loads: list[Load]) -> list[str]:
    if not definition.destination:
        return ["It has no mail destination, so nobody is invited or reminded, and only people who sign in can decide."]
    return [f"{load.name} has no mail address, and will not be invited or reminded." for load in loads if not load.mail]
