"""A round's evidence pack: who decided what, on which facts, and on which day each revoked access was gone."""

import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import yaml
from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils import timezone

from collectorweb.errors import Refused
from findings.evidence.pack import add_workbook, finish_pack
from findings.evidence.workbook import Sheet
from findings.models import Pack
from reviews.describing import Describer, Item
from reviews.models import Act, Round
from reviews.progress import progress_of
from reviews.reasons import DETOURS, Detour
from reviews.revocations import Outcome, follow, outcomes_of
from reviews.slices import Slices
from reviews.standing import KEPT, numbers_in
from reviews.wording import sentence_of

Cells = list[Any]

_ACCESS = ["Item", "Person", "Login", "Access"]
_ITEMS = [
    *_ACCESS,
    *("Decision", "Decided", "By", "At", "Act", "Comment", "Conflict", "Reviewer", "Why not the usual reviewer"),
    *("Question", "Reasons", "Kept last time", "Paths", "Also goes", "Title", "Organisation", "Application"),
    *("Account's silo", "Account", "Last login", "Kind", "Silo", "Id"),
]
_ACTS = ["Act", "At", "What", "Reviewer", "To", "Signed in as", "As a group", "Sentence", "Comment", "Count", "Items"]
_REVOCATIONS = [*_ACCESS, "Revoked by", "Revoked at", "Gone on", "Shown by run", "Outcome", "Finding"]
_REVIEWERS = ["Number", "Name", "Mail", "Silo", "Id", "User", "Has left", "Items", "Kept", "Revoked", "Undecided"]
_LOADS = ["line", "scope", "concept", "run", "loaded_at", "records", "checksum"]


def write_pack(file: BinaryIO, round: Round, user: User | None) -> Pack:
    """`file` must also be open for reading. That of an open round says so."""
    if not round.folder:
        raise Refused("This round has not started, so it has no evidence.", "changed")
    follow()
    evidence = _Evidence(round)
    days = {"first_day": timezone.localdate(round.started_at), "last_day": timezone.localdate(round.closed_at)}
    pack = Pack(author=user, **days)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        add_workbook(archive, "decisions.xlsx", evidence.sheets())
        archive.writestr("campaign.yaml", yaml.safe_dump(round.document, sort_keys=False, allow_unicode=True))
        archive.writestr("summary.html", render_to_string("evidence/round.html", evidence.summary() | {"pack": pack}))
        return finish_pack(archive, pack)


def file_name(round: Round) -> str:
    return f"evidence-{round.campaign_id}-round-{round.number}.zip"


class _Evidence:
    def __init__(self, round: Round) -> None:
        self._round = round
        self._describer = Describer.of(round)
        self._tables, self._standing = self._describer.tables, self._describer.standing
        self._progress = progress_of(round, self._standing)
        self._outcomes = Counter[bool]()
        """By whether the access is gone. Writing the sheets counts them."""

    def sheets(self) -> list[Sheet]:
        loads = ([load[name] for name in _LOADS] for load in self._round.loads)
        return [
            Sheet("Items", _ITEMS, Slices(len(self._tables.items), self._items)),
            Sheet("Revocations", _REVOCATIONS, map(self._revocation, outcomes_of(self._round))),
            Sheet("Acts", _ACTS, self._acts()),
            Sheet("Reviewers", _REVIEWERS, self._reviewers()),
            Sheet("Mail", ["To", "Kind", "Made", "Status", "Sent", "Attempts"], self._mails()),
            Sheet("Loads", ["Line", "Scope", "Concept", "Run", "Loaded", "Records", "SHA-256"], loads),
        ]

    def summary(self) -> dict[str, Any]:
        return {
            "round": self._round,
            "zone": timezone.get_current_timezone_name(),
            "progress": self._progress,
            "kept_together": int((self._standing.together & (self._standing.choice == KEPT)).sum()),
            "gone": self._outcomes[True],
            "not_gone": self._progress.total.revoked - self._outcomes[True],
        }

    def _items(self, part: slice) -> list[Sequence[Any]]:
        numbers, tables = np.arange(part.start, part.stop), self._tables
        accounts = self._describer.accounts(tables.items["account"][numbers])
        things = tables.things.by_node(tables.items["thing"][numbers])
        found: list[Sequence[Any]] = []
        for item, row in zip(self._describer.items(numbers), tables.items.rows(numbers), strict=True):
            account, thing = accounts[row["account"]], things[row["thing"]]
            act = int(self._standing.decided_in[item.number]) if item.decided_at else None
            reviewer = self._describer.reviewer_name(int(self._standing.holder[item.number])) or "Nobody"
            decision = [item.choice, self._how(item, row["in_group"]), item.decided_by, item.decided_at, act]
            remarks = [item.comment, item.conflict, reviewer, DETOURS.get(Detour(row["detour"])), item.question]
            facts = [
                " ".join(reason.text for reason in item.reasons),
                row["was_kept"],
                "; ".join(" → ".join(way.path) for way in item.ways),
                ", ".join(item.also),
                *(item.title, item.organisation, item.application),
                *(account["silo"], account["id"], account["last_login"], item.kind, thing["silo"], thing["id"]),
            ]
            found.append([*_access(item), *decision, *remarks, *facts])
        return found

    def _how(self, item: Item, in_group: bool) -> str:
        if not item.decided_at:
            return ""
        if item.together:
            return "as a group"
        leads = self._tables.question_starts[item.question] == item.number
        return "singly" if leads or in_group else "with the membership that gives it"

    def _revocation(self, outcome: Outcome) -> Cells:
        self._outcomes[outcome.gone_on is not None] += 1
        stored, run = outcome.revocation, outcome.revocation.gone_by_run if outcome.gone_on else None
        finding = outcome.finding.pk if outcome.finding else None
        return [
            *_access(outcome.item),
            stored.decided_by,
            stored.decided_at,
            outcome.gone_on,
            run,
            outcome.words,
            finding,
        ]

    def _acts(self) -> Iterator[Cells]:
        name = self._describer.reviewer_name
        for act in self._round.acts.filter(number__lte=self._standing.last_act).select_related("user").iterator():
            items = numbers_in(act.items)
            by_itself = act.kind in (Act.Kind.ESCALATED, Act.Kind.LEFT, Act.Kind.REASSIGNED)
            way_in = act.user.username if act.user else "" if by_itself else "(personal link)"
            receiver = None if act.to is None else name(act.to) or "Nobody"
            sentence = sentence_of(self._tables, items) if act.together else None
            who = [name(act.reviewer) or "Nobody", receiver, way_in]
            yield [act.number, act.at, str(act), *who, act.together, sentence, act.comment, len(items), act.items]

    def _reviewers(self) -> Iterator[Cells]:
        for each in sorted(self._progress.reviewers, key=lambda each: each.reviewer.number):
            one, counts = each.reviewer, each.counts
            who = [one.number, one.name, one.mail, one.identity_silo, one.identity, one.user, one.has_left]
            yield [*who, counts.items, counts.kept, counts.revoked, counts.undecided]

    def _mails(self) -> Iterator[Cells]:
        for mail in self._round.mails.select_related("reviewer").iterator():
            to = mail.reviewer or "The campaign's owner"
            yield [to, str(mail), mail.created_at, mail.get_status_display(), mail.sent_at, mail.attempts]


def _access(item: Item) -> Cells:
    return [item.number, item.person, item.login, item.name]
