"""Schedules, destinations, notices, tokens, clusters and queued tasks of 0.1.0 work in the apps that have them now."""

import json

import pytest

from tests.operations.processes import Installation
from tests.operations.upgrade.steps import BACKUP

pytestmark = pytest.mark.slow
STEPS = "import json; from tests.operations.upgrade.steps import *; "


@pytest.fixture(params=["sqlite", "postgresql"])
def upgraded(request, tmp_path, webhook):
    """The stored destination's host is made up, so the webhook stands in as its proxy."""
    variables = {"http_proxy": f"http://127.0.0.1:{webhook.server_port}", "no_proxy": "", "NO_PROXY": ""}
    if request.param == "postgresql":
        server, name = request.getfixturevalue("postgresql"), request.function.__name__[:30]
        server.execute(f"CREATE DATABASE {name}")
        variables["DATABASE_URL"] = server.url(name)
    with Installation(tmp_path, COLLECTOR_WORKERS="1", **variables) as installation:
        yield installation


def after_working(installation, webhook):
    installation.start("qcluster")
    found = json.loads(installation.shell(STEPS + "print(json.dumps(once_the_work_is_done()))"))
    assert sorted(message["title"] for message in webhook.messages) == [
        "A delivery that waited",
        "A notice that waited",
    ]
    return found


KEPT = {
    "failed tasks": [],
    "task schedules": ["operations.retention.apply_retention"],
    "destinations": [["team", "apprise", ["failed"], ["hr"]]],
    "schedules": [["next", "weekdays at 06:00", None, False], ["next", "", "hr", True]],
    "next numbers": [2, 3],
}


def test_a_database_is_upgraded_with_its_queue(upgraded, webhook):
    upgraded.shell(STEPS + "put_back_as_it_was()")
    found = after_working(upgraded, webhook)
    runs = [["telling", "succeeded", None], ["hr", "succeeded", "Lyon"], ["next", "succeeded", "Lille"]]
    assert found == KEPT | {"runs": runs}


def test_a_backup_is_restored(upgraded, webhook):
    upgraded.command("restore", BACKUP)
    found = after_working(upgraded, webhook)
    assert found == KEPT | {"runs": [["telling", "succeeded", None], ["hr", "cancelled", "Lyon"]]}
