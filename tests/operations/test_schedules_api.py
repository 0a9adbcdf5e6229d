from datetime import datetime
from zoneinfo import ZoneInfo

from operations.models import Schedule
from tests.operations.support import make_line

URL = "/api/schedules/"


def test_a_schedule_is_added_paused_changed_and_deleted(line, api):
    editor = api("editor")
    made = editor.post(URL, {"line": "hr", "times": "weekdays at 6am", "time_zone": "Asia/Tokyo"})
    found, one = made.json(), f"{URL}{made.json()['id']}/"
    assert (made.status_code, found["cron"], found["words"]) == (201, "0 6 * * 1-5", "weekdays at 06:00")
    runs = [datetime.fromisoformat(time).astimezone(ZoneInfo("Asia/Tokyo")) for time in found["next_runs"]]
    assert sorted((time.isoweekday(), time.hour) for time in runs) == [(day, 6) for day in range(1, 6)]
    assert found["next_at"] == found["next_runs"][0]

    paused = editor.patch(one, {"enabled": False}).json()
    assert paused == found | {"enabled": False, "next_at": None, "next_runs": []}
    changed = editor.patch(one, {"after": make_line("first").pk, "variables": {"site": "Lille"}}).json()
    assert changed == paused | {"after": "first", "cron": "", "words": "", "variables": {"site": "Lille"}}
    again = editor.patch(one, {"times": "0 0 1 jan *", "enabled": True}).json()
    assert (again["after"], again["words"], again["variables"]) == (None, "", {"site": "Lille"})

    reviewer = api("reviewer")
    assert reviewer.get(URL).json()["results"] == [again] == [reviewer.get(one).json()]
    assert reviewer.get(f"{URL}?line=first").json()["results"] == []
    assert (editor.delete(one).status_code, editor.delete(one).status_code) == (204, 404)


def test_a_wrong_request_names_its_place(line, api):
    editor = api("editor")
    faults = [
        ({}, ["times"]),
        ({"times": "now and then"}, ["times"]),
        ({"times": "hourly", "time_zone": "Paris"}, ["time_zone"]),
        ({"times": "hourly", "variables": {"sight": "Lille"}}, ["variables", "sight"]),
        ({"times": "hourly", "after": "hr"}, []),
        ({"after": "hr"}, ["after"]),
    ]
    for given, path in faults:
        answer = editor.post(URL, {"line": "hr"} | given)
        assert (answer.status_code, [problem["path"] for problem in answer.json()["problems"]]) == (400, [path])
    assert editor.post(URL, {"line": "unknown", "times": "hourly"}).status_code == 404
    assert not Schedule.objects.exists()
