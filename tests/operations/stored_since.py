"""What releases after 0.1.0 store besides the installation in stored/, which stays as it was released.

`python -m tests.operations.stored_since` keeps both together as stored/VERSION.zip. Do that once for each release.
"""

from datetime import date
from unittest.mock import patch

from tests.operations.stored import installation
from tests.operations.stored.installation import SECRET

QUERY = "SELECT count(*) AS people FROM identities WHERE team = 'Revenue'"
SAMPLE = "id,name\n1,Zoë\n"
ACCOUNTS = """
format: 1
id: accounts
start: in
components:
  - {id: in, type: csv_source, path: in.csv}
  - {id: accounts, type: ledger_target, concept: account, fields: {id: id}, aliases: [sid], extra: [number]}
  - {id: groups, type: ledger_target, concept: group, fields: {id: sid, name: team}}
  - {id: members, type: ledger_target, concept: membership, fields: {group: sid, member: id}}
transitions: [{from: in, to: accounts}, {from: in, to: groups}, {from: in, to: members}]
"""
CHECK = {"id": "own", "title": "Own", "about": "group", "sql": "SELECT silo, id FROM groups WHERE name = 'Admins'"}
CASE = """
name: An account is loaded
nights:
  - inputs: {in: {rows: [{id: ann, number: 1, sid: S-1, team: A}]}}
    expect: {changes: {accounts: {new: [{id: ann}]}}}
"""


def fill():
    from django.contrib.auth.models import User
    from django.utils import timezone

    from ledger.asking.saving import save_query
    from lines.models import Line
    from lines.reports.review import review_of
    from lines.reports.standing.deciding import make
    from lines.runs.samples import Samples
    from notifications.models import Destination
    from tests.connections.support import stored

    author = User.objects.get()
    save_query(author, "Revenue", "", QUERY)
    review = review_of(Line.objects.get(pk="encrypted").runs.latest("pk").change_sets.get(path="diff"))
    decision = make(review, review.folding.patterns[0], "The team was renamed.", timezone.localdate(), author)
    decision.until = date(2020, 1, 31)  # Otherwise what it covers would depend on the day of the test.
    decision.save()
    Samples("plain").uploads.mkdir(parents=True)
    (Samples("plain").uploads / "hr.csv").write_text(SAMPLE, "utf-8")
    destination = Destination(name="chat", kind="slack", service="Slack")
    destination.set_secrets({"url": f"https://chat.example.org/{SECRET}"})
    destination.save()
    sign_in = {"type": "bearer", "token": SECRET}
    stored("Wiki", "http", url="https://wiki.example.org/api/", sign_in=sign_in)
    _fill_owners_and_findings(author)
    _fill_plans(author)
    _fill_people_and_a_review(author)


def _fill_owners_and_findings(author):
    from findings import acting, marks, rules
    from findings.checks.documents import definition_of
    from findings.models import Waiver
    from findings.saving import save_check
    from ledger.owners.entries import Decision, Named, decide, save_rules
    from ledger.rules import Comparison, Rule, RuleSet
    from tests.operations.support import make_line, run_here

    line = make_line(text=ACCOUNTS)
    (line.uploads / "in.csv").write_text("id,number,sid,team\nann,1,S-1-5-21-1,Admins\nsvc,,S-1-5-21-2,Payers\n")
    assert run_here(line).status == "succeeded"
    save_rules(author, {"accounts": RuleSet((Rule(Comparison.NUMBER, "number", "id", "plain"),))})
    decide(author, [Decision("service", [Named("accounts", "svc")], Named("plain", "002"))])
    marks.mark(author, "group", "accounts", "S-1-5-21-1")
    rules.save_rules(author, [{"rule": "Pay and approve", "access": name} for name in ("Admins", "Payers")])
    found = save_check(author, definition_of(CHECK)).findings.all()
    acting.waive(author, found, "Agreed.", date.today())
    acting.comment(author, found, "Seen.")
    Waiver.objects.update(until=date(9999, 1, 1))  # Otherwise its state would depend on the day of the test.


def _fill_plans(author):
    """On made-up answers, as the stored installation can have no directory."""
    from lines.models import Run
    from plans.review import leave_out
    from tests.plans.made_up import applied, disabling, plan_of

    plan = plan_of(disabling("Ann"), disabling("Bob"), run=Run.objects.filter(line="encrypted").first())
    leave_out(plan, [1], "He stays.", author)
    applied(plan, user=author)
    plan_of(disabling("Cy"), run=Run.objects.filter(line="plain").first())


def _fill_people_and_a_review(author):

    from cases.documents import parse_case
    from cases.saving import save_case
    from collectorweb.models import Membership, Team
    from collectorweb.sensitive.marks import mark
    from lines.models import Line
    from reviews import campaigns, rounds
    from reviews.deciding import decide
    from reviews.declaration import CampaignDefinition
    from reviews.desk import Desk
    from reviews.revocations import follow
    from teams.moving import move

    name = author.username
    settings = {"id": "groups", "name": "Groups", "decided_by": "user", "reviewer": name, "owner": name}
    reviewer = rounds.start(campaigns.save(CampaignDefinition(**settings), author), author).reviewers.get(user=author)
    decide(reviewer, next(iter(Desk(reviewer).questions())).number, "revoke", comment="Not needed.")
    follow()
    save_case(Line.objects.get(pk="accounts"), parse_case(CASE), author)
    mark("salary")
    team = Team.objects.create(name="Wiki team")
    Membership.objects.create(team=team, user=author, role="editor")
    move(team, connections=["Wiki"])


def _people_and_the_review():
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from cases.saving import stored_cases
    from cases.testing import run_here
    from collectorweb.audit.chain import verify
    from collectorweb.models import Membership
    from collectorweb.sensitive.marks import marked_names
    from connections.models import Connection
    from lines.components.document import definition_of
    from lines.models import Line
    from replays.comparing.replaying import replay_run
    from reviews.desk import Desk
    from reviews.models import Act, Reviewer, Revocation

    line, member, log = Line.objects.get(pk="accounts"), Membership.objects.get(), verify()
    definition = definition_of(line.published.document)
    with TemporaryDirectory() as folder:
        replayed = replay_run(line.runs.get(), definition, Path(folder) / "replay", bytes(32))
    questions = list(Desk(Reviewer.objects.get(user=member.user)).questions())
    return {
        "team": [member.team.name, member.role, Connection.find("Wiki").team == member.team],
        "sensitive": sorted(marked_names()),
        "audit log": [log.entries > 10, log.faults],
        "review": [len(questions), Act.objects.get().comment, Revocation.objects.get().account],
        "kept inputs": replayed.verdict,
        "cases": [result.state for result in run_here(definition, stored_cases(line.id))],
    }


def _operations(plan):
    from plans.reading import operations_table

    return [[row["name"], row["status"]] for row in operations_table(plan).to_pylist()]


def findings():
    from connections.models import Connection
    from findings.models import Finding, Mark, RuleTable
    from ledger.models import SavedQuery
    from lines.models.standing import StandingDecision
    from lines.runs.samples import Samples
    from notifications.models import Destination
    from plans.models import Plan
    from plans.undo import undo
    from tests.ledger.support import rows_of

    decision, finding = StandingDecision.objects.get(), Finding.objects.get(of_check="own")
    return {
        "saved query": SavedQuery.objects.get().sql == QUERY,
        "standing decision": [decision.text, decision.reason, decision.state],
        "sample": (Samples("plain").uploads / "hr.csv").read_text("utf-8") == SAMPLE,
        "destination": Destination.objects.get().opened_secrets()["url"].endswith(SECRET),
        "nested secret": Connection.find("Wiki").opened_secrets() == {"sign_in.token": SECRET},
        "owners": rows_of("SELECT id, owner, linked_by FROM account_owners ORDER BY id"),
        "finding": [finding.state, finding.waiver.reason, [event.kind for event in finding.events.all()]],
        "policy": [[mark.name for mark in Mark.objects.all()], [row["rule"] for row in RuleTable.objects.get().rows]],
        "plans": [_operations(plan) for plan in Plan.objects.order_by("pk")],
        "undo": _operations(undo(Plan.objects.earliest("pk"), None)),
        **_people_and_the_review(),
    }


if __name__ == "__main__":
    as_released = installation.fill
    with patch.object(installation, "fill", lambda: (as_released(), fill())):
        installation.main()
