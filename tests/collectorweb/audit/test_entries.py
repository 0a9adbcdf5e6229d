"""What people do on pages, through the API and with commands, as the log words it."""

from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from collectorweb.audit.routes import declared
from collectorweb.models import AuditEntry, Token
from lines.reports.review import review_of
from lines.reports.standing import deciding
from notifications.models import Destination
from tests.lines.reports.support import act, content_of, decide, night, nights, people, publish, report
from tests.pages import Form
from tests.plans.made_up import directory, disabling, plan_of
from tests.signin.support import logged


@pytest.fixture
def news(db, home):
    """Gives the entries since it was last called, oldest first."""
    seen = set()

    def since():
        found = list(AuditEntry.objects.exclude(pk__in=seen).order_by("pk"))
        seen.update(entry.pk for entry in found)
        return found

    return since


def sentences(entries):
    return [str(entry) for entry in entries]


def test_sign_ins_and_failures_without_what_was_typed(news):
    User.objects.create_user("eve", password="the right one")
    client = Client()
    for name, password in [("my-Pa55", "eve"), ("eve", "wrong-Pa55"), ("eve", "the right one")]:
        client.post("/sign-in/", {"username": name, "password": password})
    client.post("/sign-out/")
    assert [(str(entry), entry.details, entry.way, entry.source) for entry in news()] == [
        ("failed to sign in", "No user has the name that was typed.", "page", "127.0.0.1"),
        ("failed to sign in as eve", "The password is wrong.", "page", "127.0.0.1"),
        ("eve signed in", "With a password.", "page", "127.0.0.1"),
        ("eve signed out", "", "page", "127.0.0.1"),
    ]
    assert "Pa55" not in str(list(AuditEntry.objects.values()))


def test_attempts_during_a_lockout_give_one_entry(news):
    User.objects.create_user("eve", password="the right one")
    for _ in range(9):
        Client().post("/sign-in/", {"username": "eve", "password": "wrong"})
    assert [entry.details for entry in news()] == ["The password is wrong."] * 4 + [
        "There were too many wrong attempts."
    ]


def test_a_new_user_and_a_change_of_roles_are_one_entry_each(signed_in, news):
    admin, password = signed_in("admin"), "a long new Pa55word"
    news()
    admin.post("/users/new/", {"username": "eve", "password1": password, "password2": password, "roles": ["viewer"]})
    address = f"/users/{User.objects.get(username='eve').pk}/"
    for _ in range(2):
        admin.post(address, {"roles": ["reviewer", "editor"], "is_active": "on"})
    assert [(str(entry), entry.changes) for entry in news()] == [
        ("admin created the user eve", [["Username", "", "eve"], ["Active", "", "yes"], ["Roles", "", "viewer"]]),
        ("admin changed the user eve", [["Roles", "viewer", "editor, reviewer"]]),
    ]


def test_a_run_from_its_publication_to_its_export(signed_in, news):
    rita = signed_in("reviewer", name="rita")
    news()
    revision = publish()
    first, held = night(revision, people(30)), night(revision, people(12, site="Lyon"))
    act(rita, "run_approve", held, reason="")
    act(rita, "run_approve", held, reason="They moved to Lyon.")
    act(rita, "run_approve", held, reason="Again.")
    decide(rita, held, "flagged", "Why Lyon?", row=0)
    review = review_of(held.change_sets.get())
    standing = deciding.make(review, review.folding.patterns[0], "Lyon", timezone.localdate(), rita.user)
    deciding.end(standing, rita.user)
    act(rita, "run_sign_off", first)
    content_of(rita.get(report(held, "changed"), {"export": "csv", "q": "Lyon"}))
    act(rita, "run_reject", night(revision, people(1)), reason="Cut short.")
    assert sentences(news()) == [
        "published the line hr, revision 1",
        f"rita approved the held run {held.pk} of hr",
        f"rita flagged a record in the run {held.pk} of hr",
        f"rita made the standing decision {standing.pk} of hr",
        f"rita accepted a pattern in the run {held.pk} of hr",
        f"rita ended the standing decision {standing.pk} of hr",
        f"rita signed off the run {first.pk} of hr",
        f"rita exported changes of the run {held.pk}",
        f"rita rejected the held run {held.pk + 1} of hr",
    ]
    assert "Lyon" not in str(list(AuditEntry.objects.values()))


def test_forcing_a_run_and_rolling_back(signed_in, news):
    revision, admin = publish(), signed_in("admin")
    first = nights(revision, people(30))
    news()
    forced = night(revision, people(2), force=True)
    act(admin, "run_roll_back", first, reason="Cut short.")
    assert sentences(news()) == [
        f"overrode the holds of the run {forced.pk} of hr",
        f"admin rolled back to the run {first.pk} of hr",
    ]


def test_a_command_is_put_down_to_the_command_line(news):
    directory()
    publish()
    plan = plan_of(disabling("Ada"))
    news()
    call_command("reject_plan", plan.pk, reason="No.", stdout=StringIO())
    call_command("export_line", "hr", stdout=StringIO())
    with pytest.raises(CommandError):
        call_command("export_line", "missing")
    assert [(str(entry), entry.way, entry.source.partition(",")[0]) for entry in news()] == [
        (f"rejected the plan {plan.pk} for Corp", "command", "reject_plan"),
        ("exported the line hr", "command", "export_line"),
    ]


def test_the_api_names_its_token_and_a_secret_is_only_said_to_be_replaced(signed_in, news):
    token = Token.issue(signed_in("admin").user, "deploy")
    client = Client(headers={"Authorization": f"Bearer {token}"})
    made = {"name": "chat", "kind": "slack", "settings": {"url": "https://chat.example.test/Pa55"}}
    client.post("/api/destinations/", made, "application/json")
    news()
    change = {"open_to_targets": False, "settings": {"url": "https://chat.example.test/new-Pa55"}}
    client.patch(f"/api/destinations/{Destination.objects.get().pk}/", change, "application/json")
    [entry] = news()
    assert (str(entry), entry.way) == ("admin changed the destination chat", "api")
    assert entry.source == '127.0.0.1, token "deploy"'
    assert entry.changes == [["Url", "(hidden)", "(replaced)"], ["Open to targets", "yes", "no"]]
    assert "Pa55" not in str(list(AuditEntry.objects.values()))


def test_a_change_that_was_taken_back_leaves_nothing(signed_in, news):
    editor, line = signed_in("editor"), publish().line
    line.schedules.create(cron="0 3 * * *", next_at=timezone.now() + timedelta(days=1), edited_by=editor.user)
    news()
    question = editor.post("/lines/hr/archive/", {"archived": ""})
    assert (question.status_code, news()) == (200, [])
    editor.post("/lines/hr/archive/", {"archived": "", "confirm": question.context["stop"].confirmation})
    assert [(str(entry), entry.changes) for entry in news()] == [
        ("editor changed the line hr", [["Archived", "", "yes"]])
    ]


def test_a_request_is_noted_once_and_only_if_it_was_accepted(signed_in, news):
    editor, line = signed_in("editor"), publish().line
    line.uploads.mkdir(parents=True)
    (line.uploads / "hr.csv").write_text("id\n1\n")
    news()
    form = Form(editor.get("/lines/hr/"), "Run")
    for _ in range(2):
        form.send(editor)
    editor.post("/lines/hr/delete-file/", {"name": "../missing.csv"})
    assert sentences(news()) == ["editor started a run of the line hr"]


def test_a_route_that_nobody_declared_is_noted_all_the_same(signed_in, news, monkeypatch):
    editor, _ = signed_in("editor"), publish()
    for name in ("line_run", "line_export"):
        monkeypatch.delitem(declared("ROUTES"), name)
    editor.post("/lines/hr/run/")
    content_of(editor.get("/lines/hr/export/"))
    assert logged()[-2:] == ["editor sent a POST to /lines/hr/run/", "editor downloaded /lines/hr/export/"]
