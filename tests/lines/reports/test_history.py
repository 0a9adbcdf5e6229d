from lines.reports import history
from tests.lines.reports.support import night, nights, people, publish, report, text_of


def found(client, run, *key, **query):
    return client.get(report(run, "history"), {"key": key, **query}).context["history"]


def story(history):
    return [(change.kind, change.values["site"]) for _, change in history.entries]


def test_a_key_joins_moves_leaves_and_returns(reviewer):
    line = publish(hold=False)
    run = nights(line, people(3), people(3, site="Oslo"), people(2), people(3, site="Rome"), people(4, site="Rome"))
    night(line, people(3, site="Lima"), dry_run=True)
    told = [("new", "Rome"), ("deleted", "Oslo"), ("changed", "Oslo"), ("new", "Paris")]
    assert story(found(reviewer, run, " 003 ")) == told
    assert "No record has had id" in text_of(reviewer.get(report(run, "history"), {"key": "3"}))


def test_a_held_run_is_in_its_own_history_only(reviewer):
    line = publish()
    first, held = night(line, people(20)), night(line, people(2))
    assert story(found(reviewer, first, "020")) == [("new", "Paris")]
    assert f"Run {held.pk} (does not count)" in text_of(reviewer.get(report(held, "history"), {"key": "020"}))


def test_a_key_of_several_typed_parts(reviewer):
    types = {"attributes": [{"name": "id", "type": "Number"}, {"name": "since", "type": "Date"}]}
    header = "id,since,site\n7,2020-01-01,Paris\n"
    run = nights(
        publish(source=types, unique=["id", "since"]), header + "7,2021-01-01,Oslo", header + "7,2021-01-01,Rome"
    )
    told = [("changed", "Rome"), ("new", "Oslo")]
    assert story(found(reviewer, run, "7", "2021-01-01")) == told
    assert story(reviewer.get(report(run, "records/0")).context["history"]) == told
    assert story(found(reviewer, run, "7")) == []


def test_a_long_history_goes_on_where_it_stopped(reviewer, monkeypatch):
    monkeypatch.setattr(history, "_MOST_RUNS", 2)
    run = nights(publish(), *(people(1, site=site) for site in "ABC"))
    latest = found(reviewer, run, "001")
    earlier = found(reviewer, run, "001", before=latest.go_on_before)
    assert [site for _, site in story(latest) + story(earlier)] == ["C", "B", "A"]
    assert earlier.go_on_before is None


def test_a_run_that_cannot_be_read_is_named(reviewer):
    line = publish()
    first, second = night(line, people(2)), night(line, people(2, site="Oslo"))
    first.change_sets.get().table().path.write_bytes(b"damaged")
    assert f"were not searched: {first.pk}." in text_of(reviewer.get(report(second, "records/0")))
