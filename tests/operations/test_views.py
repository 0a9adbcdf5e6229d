import shutil
import uuid

from django.db import OperationalError, connection

from lines.runs.queue import queue_run
from operations.models import WorkerCluster
from tests.operations.support import ago


def cluster_seen(machine, **span):
    moment = ago(**span)
    WorkerCluster.objects.create(
        id=uuid.uuid4(), machine=machine, process=7, workers=2, started_at=moment, answered_at=moment
    )


def failing(client):
    answer = client.get("/health/")
    names = [name for name, well in answer.json()["checks"].items() if not well]
    assert (answer.status_code, answer.json()["status"]) == ((503, "failing") if names else (200, "ok"))
    return names


def test_health_needs_workers_that_answer(db, home, client):
    assert failing(client) == ["workers"]
    cluster_seen("north", minutes=2)
    assert failing(client) == ["workers"]
    cluster_seen("south", seconds=1)
    assert failing(client) == []


def test_health_needs_room_in_the_data_folder(db, home, client, monkeypatch):
    cluster_seen("south", seconds=1)
    with monkeypatch.context() as patch:
        patch.setattr("operations.views.status.MIN_FREE_BYTES", shutil.disk_usage(home).total + 1)
        assert failing(client) == ["disk"]
    home.rmdir()
    assert failing(client) == ["disk"]


def test_health_answers_without_the_database(db, home, client):
    def refuse(*query):
        raise OperationalError

    with connection.execute_wrapper(refuse):
        assert failing(client) == ["database", "workers"]


def test_the_status_page_shows_workers_queue_and_disk(line, signed_in):
    admin = signed_in("admin")
    assert "No worker answers" in admin.get("/status/").text
    cluster_seen("north", minutes=2)
    cluster_seen("south", seconds=1)
    run = queue_run(line, "api")
    page = admin.get("/status/").text
    for text in ("north, process 7", "Silent", "Answering", "0 running, 1 waiting", f"run {run.pk}", "free of"):
        assert text in page
    assert "No worker answers" not in page
