"""A made-up firm in the ledger, and short ways to review it.

Cora leads it. Mia manages the six people of Payroll, and Sam the three of Sales. Finance is inside Ledger users.
"""

from django.contrib.auth.models import User

from collectorweb.roles import Role, set_roles
from findings.evaluation import evaluate, paused
from reviews import campaigns, rounds
from reviews.addressing import candidates
from reviews.deciding import decide
from reviews.declaration import CampaignDefinition
from reviews.desk import Desk
from reviews.models import Reviewer
from reviews.revocations import follow
from tests.ledger import support

PAYROLL = ["ann", "bob", "cy", "dee", "eve", "fay"]
SALES = ["gus", "hal", "ida"]
COLUMNS = {
    "organisation": "id,name,parent",
    "identity": "id,given_name,mail,manager,organisation,end,title",
    "account": "id,login,identity,disabled,last_login",
    "group": "id,name",
    "membership": "group,member",
    "application": "id,name,owner",
    "permission": "id,name,application",
    "right": "permission,holder",
}


class Firm:
    """Change its rows, and then `load` the concepts that changed."""

    def __init__(self):
        self.organisation = [["firm", "Firm", ""], ["payroll", "Payroll", "firm"], ["sales", "Sales", "firm"]]
        self.identity, self.account = [], []
        self.group = [[name.lower(), name] for name in ("Staff", "Mail", "Finance", "Ledger users", "Admins", "Crm")]
        self.membership = [["ledger users", "finance"], ["admins", "ann"]]
        self.application = [["books", "Books", "sam"]]
        self.permission = [["pay", "Approve payments", "books"], ["read", "Read reports", "books"]]
        self.right = [["read", "ledger users"], ["pay", "admins"]]
        for name, manager in (("cora", ""), ("mia", "cora"), ("sam", "cora")):
            self.hire(name, manager, "firm", "staff")
        for name in PAYROLL:
            self.hire(name, "mia", "payroll", "staff", "mail", "finance")
        for name in SALES:
            self.hire(name, "sam", "sales", "staff", "crm")

    def hire(self, name, manager, organisation, *groups):
        self.identity.append([name, name.title(), f"{name}@example.org", manager, organisation, "", "Clerk"])
        self.account.append([name, name, name, "false", ""])
        self.membership += [[group, name] for group in groups]

    def change(self, concept, key, **values):
        row = next(row for row in getattr(self, concept) if row[0] == key)
        for column, value in values.items():
            row[COLUMNS[concept].split(",").index(column)] = value

    def load(self, *concepts, **options):
        """One line for each concept. Gives the last run."""
        with paused():
            for concept in concepts or COLUMNS:
                text = "\n".join([COLUMNS[concept], *map(",".join, getattr(self, concept)), ""])
                done = support.load(concept, text, force=True, **options)
        return done


def user(name, email="", role=Role.REVIEWER):
    found, _ = User.objects.update_or_create(username=name, defaults={"email": email})
    set_roles(found, *filter(None, [role]))
    return found


def campaign(**settings):
    owner = user("olga", "olga@example.org")
    definition = CampaignDefinition.model_validate({"id": "all", "name": "All access", "owner": "olga"} | settings)
    return campaigns.save(definition, owner)


def start(**settings):
    made = campaign(**settings)
    round = rounds.start(made, made.owner)
    assert round.is_open, round.error
    return round


def reviewer(round, name):
    return Reviewer.objects.get(round=round, name__iexact=name)


def asked(round, name, routine=None):
    """Each question's sentence, with the kinds of its reasons."""
    questions = Desk(reviewer(round, name)).questions(routine)
    return {question.sentence: [reason.kind for reason in question.reasons] for question in questions}


def items(round, name):
    """By login and access."""
    desk = Desk(reviewer(round, name)) if name else Desk(round=round)
    return {(item.login, item.name): item for question in desk.questions() for item in desk.items(question.number)}


def answer(round, name, login, access, choice, **options):
    item = items(round, name)[login, access]
    decide(reviewer(round, name), item.question, choice, item=item.number, **options)


def keep_all(round, *names):
    for each in [reviewer(round, name) for name in names] or round.reviewers.all():
        for question in list(Desk(each).questions(only_open=True)):
            decide(each, question.number, "keep")


def key_of(round, name):
    return candidates(round, name)[0].key


def catch_up():
    """Inside a test's transaction nothing follows a commit by itself."""
    follow()
    evaluate()
    follow()
