import pytest

from lines.engine.errors import InvalidLine
from lines.models import Delivery
from lines.runs.commit import approve
from lines.runs.outbox import deliver_due

DIFF = {"id": "diff", "type": "data_filter", "unique": ["id"]}
TELL = {"id": "tell", "type": "notify_target", "destination": "team"}
FIVE = "id,name\n" + "".join(f"{number},Zebulon\n" for number in range(5))
ONE = "id,name\n0,Zebulon\n"


@pytest.fixture(autouse=True)
def team(destination, webhook):
    return destination(webhook.url, topics=[])


def test_one_message_has_the_count_and_a_link(publish, run, webhook):
    line = publish({**TELL, "subject": "Joiners in {config.site}"}, variables={"site": "Lyon"})
    number = run(line, FIVE).pk
    [message] = webhook.messages
    assert message["title"] == "Joiners in Lyon"
    assert message["message"].splitlines() == [
        f'5 records reached "tell" in run {number} of hr.',
        "",
        f"https://collector.example.org/runs/{number}/",
    ]


@pytest.mark.parametrize(("least", "titles"), [(0, ["5 records", "0 records"]), (5, ["5 records"]), (6, [])])
def test_min_records(publish, run, webhook, least, titles):
    line = publish(DIFF, {**TELL, "min_records": least}, carries="new")
    run(line, FIVE)
    run(line, FIVE)
    assert [message["title"].removeprefix("hr: ") for message in webhook.messages] == titles


def test_a_held_run_sends_only_once_it_is_approved_and_a_dry_run_never(publish, run, webhook):
    line = publish(DIFF, TELL, carries="deleted")
    run(line, FIVE)
    run(line, ONE, dry_run=True)
    held = run(line, ONE)
    assert (held.status, webhook.messages) == ("held", [])
    approve(held, None, "They left.")
    deliver_due("hr")
    assert [message["title"] for message in webhook.messages] == ["hr: 4 records"]


def test_a_refused_message_waits_in_the_outbox(publish, run, webhook):
    webhook.status = 500
    assert run(publish(TELL), FIVE).status == "succeeded"
    assert "HTTP status 500" in Delivery.objects.get(status="pending").error
    webhook.status = 200
    deliver_due("hr", at_once=True)
    assert (Delivery.objects.get().status, len(webhook.messages)) == ("delivered", 1)


def test_an_unknown_or_closed_destination_fails_the_run(publish, run, destination, webhook):
    destination(webhook.url, "private", topics=[], open_to_targets="")
    assert 'Did you mean "team"?' in run(publish({**TELL, "destination": "teams"}), FIVE).error
    assert 'no destination "private" that lines may use' in run(publish({**TELL, "destination": "private"}), FIVE).error
    assert webhook.messages == []


def test_a_line_called_for_each_record_sends_one_message(publish, run, webhook):
    publish({**TELL, "min_records": 8}, id="inner")
    run(publish({"id": "call", "type": "line_call", "line": "inner"}), FIVE)
    assert [message["title"] for message in webhook.messages] == ["hr: 25 records"]


def test_a_subject_cannot_carry_a_record(publish):
    with pytest.raises(InvalidLine, match="config but not dataset"):
        publish({**TELL, "subject": "{dataset.name}"})
    publish({**TELL, "subject": "{config.who}"}, id="inner", variables={"who": ""})
    with pytest.raises(InvalidLine, match="write the subject as plain text"):
        publish({"id": "call", "type": "line_call", "line": "inner", "variables": {"who": "{dataset.name}"}})
