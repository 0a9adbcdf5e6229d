import pytest
from django.utils import timezone

from lines.models import Delivery, Run
from lines.reports.wording import compared_with
from lines.runs import outbox
from notifications.models import Notice
from notifications.notices import WAITS, send_due

DIFF = {"id": "diff", "type": "data_filter", "unique": ["id"], "first_run": "baseline"}


def people(count, name="Zebulon"):
    return "id,name\n" + "".join(f"{number},{name}\n" for number in range(count))


@pytest.fixture
def line(publish, run):
    line = publish(DIFF, name="HR changes")
    run(line, people(20))
    return line


def titles(webhook):
    return [message["title"] for message in webhook.messages]


def test_a_held_run_is_mailed_once_with_counts_and_a_link(line, run, destination, mailbox):
    destination(mailbox.url)
    held = run(line, people(2))
    [message] = mailbox.messages
    assert message["Subject"] == f"HR changes: run {held.pk} is held for a reviewer"
    assert message.get_body(["plain"]).get_content().splitlines()[2:] == [
        "2 records, 0 events",
        "diff: 0 new, 0 changed, 18 deleted, 2 unchanged",
        f"Compared with {compared_with(held.change_sets.get(), name_the_file=False)}.",
        "",
        f"https://collector.example.org/runs/{held.pk}/",
    ]


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("id,name\n1,a,b\n", "failed"),
        (people(0), "had an unusual input"),
        (people(20).replace("\n", ",x\n"), "had an unusual input"),
        (people(21), "waits for sign-off"),
    ],
    ids=["failed", "empty", "new column", "changes"],
)
def test_what_enters_the_inbox_is_told(line, run, destination, webhook, text, ending):
    destination(webhook.url)
    number = run(line, text).pk
    assert titles(webhook) == [f"HR changes: run {number} {ending}"]


def test_a_quiet_night_and_a_dry_run_are_not(line, run, destination, webhook):
    destination(webhook.url)
    run(line, people(20))
    assert run(line, people(1), dry_run=True).holds
    assert webhook.messages == []


def test_the_sites_urls_are_loaded_only_for_a_message_that_has_a_reader(line, run, destination, webhook, monkeypatch):
    linked = []
    monkeypatch.setattr(Run, "get_absolute_url", lambda run: linked.append(run.pk) or "/")
    run(line, people(21))
    destination(webhook.url, "failures", topics=["failed"])
    run(line, people(22))
    failed = run(line, "id,name\n1,a,b\n")
    assert linked == [failed.pk]


def test_keys_that_were_not_compared_are_counted(line, run, destination, webhook):
    destination(webhook.url)
    run(line, people(20) + "3,Quentin\n")
    assert "Warning: 1 key not compared" in webhook.messages[0]["message"]


def test_a_destination_hears_only_of_its_topics_and_lines(line, publish, run, destination, webhook):
    publish(id="other")
    destination(webhook.url, "failures", topics=["failed"])
    destination(webhook.url, "other-line", lines=["other"])
    destination(webhook.url, "this-line", lines=["hr", "other"])
    run(line, people(2))
    assert [notice.destination.name for notice in Notice.objects.all()] == ["this-line"]


@pytest.mark.parametrize("code", ["throw new Error(dataset.name.get())", "dataset.addEvent(dataset.name.get())"])
def test_a_value_in_an_error_or_an_event_name_is_not_told(publish, run, destination, webhook, code):
    destination(webhook.url)
    step = {"id": "step", "type": "script", "on_write": "look"}
    ended = run(publish(step, {**DIFF, "first_run": "new"}, script=f"function look() {{ {code}; }}"), people(3))
    assert "Zebulon" in ended.error + str(ended.events)
    assert len(webhook.messages) == 1
    assert "Zebulon" not in str(webhook.messages)


def test_markup_in_a_name_stays_text_in_a_mail(publish, run, destination, mailbox):
    destination(mailbox.url)
    run(publish(DIFF, name="<b>HR</b>\nBcc: other@example.org"), "")
    [message] = mailbox.messages
    assert message["Bcc"] is None
    assert message.get_content_type() == "text/plain"
    assert message["Subject"].startswith("<b>HR</b> Bcc: other@example.org: run")


def test_a_delivery_that_is_given_up_is_told(publish, run, destination, webhook):
    destination(webhook.url)
    line = publish({"id": "out", "type": "file_target", "path": "taken.csv"})
    (line.uploads / "taken.csv").mkdir(parents=True)
    number = run(line, people(3)).pk
    assert webhook.messages == []
    for _ in outbox.WAITS:
        outbox.deliver_due(line.pk, at_once=True)
    assert Delivery.objects.get().status == "failed"
    assert titles(webhook) == [f"hr: a delivery of run {number} failed"]


def test_a_message_is_tried_again_when_it_is_due_and_harms_no_run(line, run, destination, webhook):
    destination(webhook.url)
    webhook.status = 503
    assert run(line, people(21)).status == "succeeded"
    webhook.status = 200
    send_due()
    assert webhook.messages == []
    Notice.objects.update(due_at=timezone.now())
    send_due()
    send_due()
    assert (len(webhook.messages), Notice.objects.get().status) == (1, "sent")


def test_a_message_is_given_up_in_the_end(admin, line, run, destination, webhook):
    destination(webhook.url)
    webhook.status = 503
    run(line, people(21))
    for _ in WAITS:
        Notice.objects.update(due_at=timezone.now())
        send_due()
    page = admin.get("/destinations/").text
    assert "Given up" in page
    assert "HTTP status 503" in page
