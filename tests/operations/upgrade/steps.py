"""What the tests do inside an installation's own process."""

import json
import zipfile
from pathlib import Path

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client
from django_q.models import Failure, OrmQ
from django_q.models import Schedule as TaskSchedule

from collectorweb.database import prepare_database
from lines.models import Delivery, Run
from notifications.models import Notice
from operations.backup import restoring
from operations.backup.manifest import MANIFEST, Manifest
from operations.backup.rows import continue_numbering, read_rows
from tests.operations.processes import eventually

BACKUP = Path(__file__).with_name("0.1.0.zip")
LEFT = json.loads(BACKUP.with_name("queue.json").read_text())


def put_back_as_it_was():
    """The schema, rows, files and queue of 0.1.0, with no later migration applied."""
    executor = MigrationExecutor(connection)
    with zipfile.ZipFile(BACKUP) as archive:
        manifest = Manifest.model_validate_json(archive.read(MANIFEST))
        restoring._unpack_files(archive)
        restoring._load_rows(archive, manifest, executor)
    apps = executor.loader.project_state(manifest.migrations).apps
    for label, rows in LEFT["rows"].items():
        read_rows(apps.get_model(label), map(json.dumps, rows))
    continue_numbering(map(apps.get_model, LEFT["rows"]))
    assert "lines_destination_lines" in connection.introspection.table_names()


def once_the_work_is_done():
    prepare_database()
    waiting = [
        Notice.objects.exclude(status="sent"),
        Delivery.objects.exclude(status="delivered"),
        Run.objects.filter(status__in=["queued", "running"]),
        OrmQ.objects.filter(key="collectorweb"),
    ]
    eventually(lambda: not any(rows.exists() for rows in waiting))
    eventually(lambda: Run.objects.filter(line="hr", status="cancelled").exists() or _follower_has_run())
    api = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {LEFT['token']}"})

    def add(path, **body):
        return api.post(path, body, content_type="application/json").json()["id"]

    def listed(path, *names):
        return [[found[name] for name in names] for found in api.get(path).json()["results"]]

    return {
        "failed tasks": list(Failure.objects.values_list("func", "result")),
        "task schedules": list(TaskSchedule.objects.values_list("func", flat=True)),
        "runs": list(Run.objects.order_by("pk").values_list("line", "status", "variables__site")),
        "destinations": listed("/api/destinations/", "name", "kind", "topics", "lines"),
        "schedules": listed("/api/schedules/", "line", "words", "after", "enabled"),
        "next numbers": [
            add("/api/destinations/", name="chat", kind="slack", settings={"url": "https://chat"}, lines=["hr"]),
            add("/api/schedules/", line="hr", times="0 0 29 2 *"),
        ],
    }


def _follower_has_run():
    return Run.objects.filter(line="next", finished_at__isnull=False).exists()
