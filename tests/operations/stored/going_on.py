"""What people would do with a restored installation. It runs in that installation's own process."""

from django.contrib.auth.models import User
from django.test import Client

from connections.models import Connection
from lines.ledger.concepts import Concept
from lines.ledger.queries import find
from lines.ledger.reading import Ledger
from lines.models import Line, Run
from lines.models.schedules import Schedule
from lines.reports.review import review_of
from lines.runs.bases import roll_back
from lines.runs.commit import approve
from lines.runs.outbox import deliver_due
from tests.operations.stored.installation import FIRST, PASSWORD, SECRET
from tests.operations.support import run_here


def counts(run):
    """New, changed, deleted and unchanged, by base."""
    return run.error or {path: list(found.values()) for path, found in run.summary()["changes"].items()}


def of_a_line(line, client):
    first, second = line.runs.order_by("pk")
    change_set = second.change_sets.get(path="diff")
    report = client.get(f"/runs/{second.pk}/changes/{change_set.pk}/changed/").text
    events = client.get(f"/runs/{second.pk}/events/").text
    ledgers = Ledger.after(first.commits.get()), Ledger.at()
    found = {
        "pages": ["Revenue" in report, "no name" in events],
        "review": [review_of(change_set).tally()["flagged"], second.sign_off.comment],
        "ledger": [find(ledger, Concept.IDENTITY, line.id, "007").fields["team"] for ledger in ledgers],
        "same input": counts(run_here(line)),
    }
    roll_back(first, None)
    found["after a rollback"] = counts(run_here(line))
    (line.uploads / "hr.csv").write_text(FIRST, "utf-8")
    return found | {"earlier input": counts(run_here(line))}


def findings():
    client = Client(SERVER_NAME="localhost")
    client.post("/sign-in/", {"username": "rita", "password": PASSWORD})
    held = Run.objects.get(status="held")
    approve(held, User.objects.get(), "Three are left.")
    deliver_due("held")
    following = run_here(held.line)
    return {
        "secret": Connection.find("Payroll").opened_secrets() == {"password": SECRET},
        "schedule": str(Schedule.objects.get()),
        "held": [held.deliveries.get().status, following.pk, following.variables, counts(following)],
        **{name: of_a_line(Line.objects.get(pk=name), client) for name in ("plain", "encrypted")},
    }
