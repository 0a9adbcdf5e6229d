"""A slim container has no zone files. Here they are hidden from the product's processes alone, by a private mount."""

import json
import subprocess
import sys

import pytest

from tests.operations.processes import MANAGE, Installation
from tests.programs import program

HIDING = 'mount -t tmpfs none /usr/share/zoneinfo && exec "$@"'
LINE = """
format: 1
id: zones
time_zone: Europe/Paris
start: hr
components:
  - id: hr
    type: csv_source
    path: hr.csv
    attributes: [{name: at, type: Date}]
    query: SELECT *, hour("at") AS by_sql, "at"::DATE AS day FROM dataset
  - id: stamp
    type: update
    actions:
      - {action: add, attribute: by_script, value: "{dataset.at.get().getHours()}"}
  - {id: diff, type: data_filter, unique: [at]}
  - {id: out, type: file_target, path: out.csv}
transitions: [{from: hr, to: stamp}, {from: stamp, to: diff}, {from: diff, to: out}]
"""


def clocks():
    """Runs in the installation's process."""
    import time
    from datetime import UTC, datetime

    from django.contrib.auth.models import User
    from django.test import Client
    from django.utils import timezone

    from operations.cron import times_after
    from tests.operations.support import make_line, run_here

    line = make_line(text=LINE)
    for winter in ("2024-01-01T12:00:00Z", "2024-01-02T12:00:00Z"):
        (line.uploads / "hr.csv").write_text(f"at\n2024-07-01T22:30:00Z\n{winter}\n")
        run = run_here(line, force=True)
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("ada"))
    report = f"/runs/{run.pk}/changes/{run.change_sets.get().pk}/"
    noon = datetime(2024, 7, 1, 12, tzinfo=UTC)
    return {
        "output": (line.uploads / "out.csv").read_text("utf-8-sig").splitlines(),
        "report": [client.get(report).status_code, "2024-01-02" in client.get(f"{report}new/").text],
        "pages": timezone.localtime(noon).hour,
        "log": time.localtime(noon.timestamp()).tm_hour,
        "schedule": next(times_after("0 6 * * *", "America/Lima", noon)).hour,
    }


@pytest.mark.slow
def test_every_clock_is_right_without_the_systems_zone_files(tmp_path):
    hidden = [program("unshare", package="util-linux"), "--map-root-user", "--mount", "sh", "-c", HIDING, "sh"]
    if subprocess.run([*hidden, "true"], capture_output=True).returncode:
        pytest.skip("This system gives a process no mounts of its own.")
    with Installation(tmp_path, [*hidden, sys.executable, MANAGE], COLLECTOR_TIME_ZONE="Asia/Tokyo") as installation:
        printed = installation.shell(
            "import json; from collectorweb.database import prepare_database; prepare_database()\n"
            "from tests.operations.test_no_zone_files import clocks; print(json.dumps(clocks()))"
        )
    assert json.loads(printed) == {
        "output": [
            "at,by_sql,day,by_script",
            "2024-07-02T00:30:00+02:00,0,2024-07-02,0",
            "2024-01-02T13:00:00+01:00,13,2024-01-02,13",
        ],
        "report": [200, True],
        "pages": 21,
        "log": 21,
        "schedule": 11,
    }
