"""Made 0.1.0.zip and queue.json: what that version holds in the models that have since moved, and in its queue.

It ran once, in a checkout of 0.1.0 with an empty data folder: `manage.py shell -c "import runpy; runpy.run_path(...)"`.
"""

import json
import uuid
from pathlib import Path
from unittest.mock import patch

from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone
from django_q.models import OrmQ
from django_q.models import Schedule as TaskSchedule

from collectorweb.keys import seal
from collectorweb.roles import Role, set_roles
from lines.models import Run
from lines.models.destinations import Destination, Notice
from lines.models.schedules import Schedule, WorkerCluster
from lines.models.tokens import Token
from lines.runs.queue import enqueue_deliveries, queue_run, send_task
from lines.runs.scheduling import arm
from lines.runs.upkeep import schedule_retention
from tests.operations.support import make_line, run_here

HERE = Path(__file__).parent
TELLING = """
format: 1
id: telling
start: hr
components:
  - {id: hr, type: csv_source, path: hr.csv}
  - {id: tell, type: notify_target, destination: team, subject: A delivery that waited}
transitions: [{from: hr, to: tell}]
"""

call_command("migrate", verbosity=0)
ada = User.objects.create_user("ada")
set_roles(ada, Role.ADMIN)
team = Destination.objects.create(name="team", address=seal(b"json://hooks.example.test/in"), service="JSON")
line, telling, follower = make_line(), make_line(text=TELLING), make_line("next")
with patch("lines.runs.foreground.deliver_due"):
    run_here(telling)
team.topics, team.all_lines = ["failed"], False
team.save()
team.lines.set([line])
Notice.objects.create(destination=team, topic="failed", subject="A notice that waited", body="It failed.")
arm(Schedule(line=follower, cron="0 6 * * mon-fri", time_zone="Europe/Paris", enabled=False, edited_by=ada))
arm(Schedule(line=follower, after=line, variables={"site": "Lille"}))
now = timezone.now()
WorkerCluster.objects.create(id=uuid.uuid4(), machine="old", process=1, workers=2, started_at=now, answered_at=now)

queue_run(line, Run.Trigger.API)
enqueue_deliveries("telling")
for task in (
    "lines.notifications.notices.send_due",
    "lines.runs.retention.apply_retention",
    "lines.runs.cluster.canary",
):
    send_task(task)
schedule_retention()

token = Token.issue(ada, "nightly")
rows = {model._meta.label_lower: list(model.objects.values()) for model in (OrmQ, TaskSchedule, WorkerCluster)}
(HERE / "queue.json").write_text(json.dumps({"token": token, "rows": rows}, indent=2, default=str) + "\n")
call_command("backup", HERE / "0.1.0.zip")
