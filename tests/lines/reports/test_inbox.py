from lines.runs import outbox
from lines.views.reports import inbox
from tests.lines.reports.support import act, night, people, publish, text_of


def sections(client, **query):
    return {found["title"]: list(found["page"]) for found in client.get("/", query).context["sections"]}


def test_an_empty_inbox_says_what_to_do(reviewer):
    assert "Start with a line" in text_of(reviewer.get("/"))
    publish()
    assert "No run needs your attention." in text_of(reviewer.get("/"))


def test_changes_wait_for_a_sign_off_and_quiet_or_dry_runs_do_not(reviewer):
    line = publish()
    first = night(line, people(20))
    night(line, people(20))
    night(line, people(1), dry_run=True)
    assert sections(reviewer) == {"Reports to sign off": [first]}
    act(reviewer, "run_sign_off", first)
    assert sections(reviewer) == {}


def test_a_held_run_goes_on_to_sign_off_once_approved(reviewer):
    line = publish(first_run="baseline")
    _, held = night(line, people(20)), night(line, people(2))
    assert sections(reviewer) == {"Held runs": [held]}
    assert "It would delete 18 of 20 records" in text_of(reviewer.get("/"))
    act(reviewer, "run_approve", held, reason="They left.")
    assert sections(reviewer) == {"Reports to sign off": [held]}


def test_a_dead_export_does_not_look_like_a_quiet_night(reviewer):
    line = publish(first_run="baseline")
    _, empty, wider = (night(line, records) for records in (people(3), "id,name,site\n", people(3, room="1")))
    assert sections(reviewer) == {"Inputs to check": [wider, empty]}
    text = text_of(reviewer.get("/"))
    assert "empty input: no record came in" in text
    assert "columns changed: some columns" in text
    act(reviewer, "run_sign_off", empty)
    assert sections(reviewer) == {"Inputs to check": [wider]}


def test_a_failed_run_stays_until_it_is_acknowledged_or_the_line_succeeds(reviewer):
    line = publish(first_run="baseline")
    first, second = (night(line, people(3), name="other.csv") for _ in range(2))
    assert sections(reviewer) == {"Failed runs": [second, first]}
    assert first.error in text_of(reviewer.get("/"))
    assert "is acknowledged" in act(reviewer, "run_sign_off", first)
    night(line, people(3), dry_run=True)
    assert sections(reviewer) == {"Failed runs": [second]}
    night(line, people(3))
    assert sections(reviewer) == {}


def test_another_scope_s_success_does_not_hide_a_failure(reviewer):
    scoped = {"variables": {"site": "a"}, "scope": "{config.site}"}
    line = publish(source={"path": "{config.site}.csv"}, line=scoped, first_run="baseline")
    failed = night(line, people(3), name="a.csv", variables={"site": "b"})
    assert night(line, people(3), name="a.csv").status == "succeeded"
    assert sections(reviewer) == {"Failed runs": [failed]}


def test_a_failed_delivery_stays_until_it_arrives_even_if_signed_off(reviewer):
    line = publish(after=[{"id": "out", "type": "file_target", "path": "out.csv"}])
    (obstacle := line.line.uploads / "out.csv").mkdir(parents=True)
    run = night(line, people(3))
    act(reviewer, "run_sign_off", run)
    assert sections(reviewer) == {"Failed deliveries": [run]}
    assert "It will be tried again." in text_of(reviewer.get("/"))
    obstacle.rmdir()
    outbox.deliver_due(line.line_id, at_once=True)
    assert sections(reviewer) == {}


def test_a_long_section_has_pages_of_its_own(reviewer, monkeypatch):
    monkeypatch.setattr(inbox, "_SHOWN", 2)
    line = publish()
    first, *_ = (night(line, people(size)) for size in (1, 2, 3))
    assert "Show all" in text_of(reviewer.get("/"))
    assert sections(reviewer, only="unsigned", page=2) == {"Reports to sign off": [first]}
