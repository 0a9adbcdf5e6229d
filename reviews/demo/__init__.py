"""Two rounds of a review at the made-up firm. The first is over, and the second asks only about what is left."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collectorweb.roles import Role, set_roles
from findings.evaluation import evaluate, paused
from ledger.demo.firm import Firm
from lines.components.document import LineFile
from lines.demo.nights import run_on
from lines.runs.publishing import import_line
from reviews import campaigns, rounds
from reviews.deciding import decide
from reviews.declaration import CampaignDefinition
from reviews.demo.shares import LINE, Shares
from reviews.desk import Desk
from reviews.models import Choice, Reviewer, Round
from reviews.revocations import follow

_SETTINGS = {
    "id": "demo",
    "name": "Quarterly access review (demo)",
    "repeat": "quarterly",
    "message": "This review is made up, like everyone in it.",
}
_TO_REVOKE = ("Mergers", "Lawsuits")
_WHY = "A made-up note: that project ended last year."


def load() -> None:
    firm, owner, line = Firm(timezone.localdate()), _owner(), import_line(LineFile.parse(LINE), None)
    shares = Shares(firm)
    definition = CampaignDefinition.model_validate(_SETTINGS | {"owner": owner.username, "fallback": owner.username})
    with paused():
        run_on(timezone.now(), line, "shares.csv", shares.export())
        first = rounds.start(campaigns.save(definition, None), owner)
        _forgotten, *removed = _answer_the_first(first)
        rounds.close(first, owner)
        follow()

        shares.grants -= set(removed)
        shares.grant(firm.people[15].login, "Bonuses")
        run_on(timezone.now(), line, "shares.csv", shares.export())
        evaluate()
        second = rounds.start(first.campaign, owner)
    for reviewer in second.reviewers.filter(identity__in=[firm.heads[code].id for code in ("ENG", "PEO")]):
        _keep_what_is_open(reviewer)


def _owner() -> User:
    """The admin, who as the fallback then has questions to try. Nobody can sign in as the stand-in."""
    if admin := User.objects.filter(groups__name=Role.ADMIN, is_active=True).order_by("pk").first():
        return admin
    stand_in = User.objects.create(username="demo-owner", password=make_password(None))
    set_roles(stand_in, Role.REVIEWER)
    return stand_in


@transaction.atomic
def _answer_the_first(round: Round) -> list[tuple[str, str]]:
    """Gives each login and folder that was revoked."""
    revoked = []
    for reviewer in round.reviewers.all():
        for question in list(Desk(reviewer).questions(routine=False)):
            if not question.is_group and question.lead.name.startswith(_TO_REVOKE):
                decide(reviewer, question.number, Choice.REVOKE, comment=_WHY, user=reviewer.user)
                revoked.append((question.lead.login, question.lead.name))
        _keep_what_is_open(reviewer)
    return revoked


def _keep_what_is_open(reviewer: Reviewer) -> None:
    """Apart from the access of leavers, and what was revoked before."""
    for question in list(Desk(reviewer).questions(only_open=True)):
        if all(reason.kind not in ("left", "revoked") for reason in question.reasons):
            decide(reviewer, question.number, Choice.KEEP, user=reviewer.user)
