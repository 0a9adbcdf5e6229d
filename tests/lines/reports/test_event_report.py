import pytest
from django.urls import reverse

from tests.lines.reports.support import exported, night, nights, publish, text_of

CHECKS = [
    {"id": "mail", "type": "validation", "mandatory": [{"attribute": "mail", "event": "no mail"}]},
    {
        "id": "place",
        "type": "validation",
        "mandatory": [{"attribute": "site", "event": "no site"}, {"attribute": "room", "event": "no room"}],
    },
]
MONDAY = "id,name,mail,site,room\n001,Ada,,Paris,1\n002,Ben,b@x,Paris,\n003,Cy,c@x,Paris,3\n"
TUESDAY = "id,name,mail,site,room\n002,Ben,b@x,Paris,2\n001,Ada Lee,,Paris,1\n003,=Cy,,,3\n"


@pytest.fixture
def run():
    return nights(publish(*CHECKS), MONDAY, TUESDAY)


def events_of(run):
    return reverse("run_events", args=[run.pk])


def datasets(client, run, **query):
    page = client.get(events_of(run), query).context["page"]
    return [(dataset.position, [event.name for event in dataset.events]) for dataset in page]


def test_counts_stand_beside_the_previous_run_s_with_the_new_first(reviewer, run):
    assert "no site New place 1 0 1 no mail mail 2 1 1 no room Gone place 0 1 0" in text_of(
        reviewer.get(events_of(run))
    )


def test_a_record_that_moved_and_changed_keeps_its_old_event(reviewer, run):
    assert datasets(reviewer, run) == [("hr.csv, line 4", ["no mail", "no site"]), ("hr.csv, line 3", ["no mail"])]
    assert "id 001 name Ada Lee" in text_of(reviewer.get(events_of(run)))


@pytest.mark.parametrize(
    "query", [{"event": "no site"}, {"component": "place"}, {"q": "=CY"}, {"q": "line 4"}, {"only": "new"}]
)
def test_a_filtered_dataset_shows_all_its_events(reviewer, run, query):
    assert datasets(reviewer, run, **query) == [("hr.csv, line 4", ["no mail", "no site"])]


def test_a_filter_that_matches_nothing(reviewer, run):
    assert "No event matches." in text_of(reviewer.get(events_of(run), {"event": "no mail", "component": "place"}))
    assert exported(reviewer, events_of(run), q="nobody") == []


def test_the_export_follows_the_filter(reviewer, run):
    rows = exported(reviewer, events_of(run), event="no mail")
    assert [[row[name] for name in ("Component", "Position", "New", "id", "name")] for row in rows] == [
        ["mail", "hr.csv, line 4", "yes", "003", "'=Cy"],
        ["mail", "hr.csv, line 3", "no", "001", "Ada Lee"],
    ]


def test_a_first_run_calls_nothing_new(reviewer):
    run = night(publish(*CHECKS), MONDAY)
    assert "There is no earlier run to compare with." in text_of(reviewer.get(events_of(run)))
    assert [row["New"] for row in exported(reviewer, events_of(run))] == ["", ""]


def test_a_run_without_events_shows_what_has_gone(reviewer):
    run = nights(publish(*CHECKS), MONDAY, "id,name,mail,site,room\n001,Ada,a@x,Paris,1\n")
    text = text_of(reviewer.get(events_of(run)))
    assert "no mail Gone" in text
    assert "The run logged no event." in text


def test_an_event_of_the_whole_run_has_no_position(reviewer):
    run = nights(publish(), MONDAY, "id,name,mail,site,room\n")
    assert "Place not known empty input in diff" in text_of(reviewer.get(events_of(run)))
