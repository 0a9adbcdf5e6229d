"""A small installation with one of everything that is stored. Its people are made up.

`python -m tests.operations.stored.installation` keeps it here as VERSION.zip. Do that once for each release, and never
again for one that is out: test_stored_data.py proves that today's code goes on from each of these files.
"""

import os
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
PASSWORD, SECRET = "plum-kettle-41", "made-up-pässword"
HEADER = "id,name,team,badges,start,grade\n"
FIRST = HEADER + "".join(f"{n:03},Zoë {n},Sales,a|b{n},2020-01-{n + 1:02},{n}.5\n" for n in range(20))
SECOND = FIRST.replace("Sales", "Revenue", 12).replace("019,Zoë 19", "020,")
LINE = """
format: 1
id: {id}
time_zone: Europe/Paris
variables: {{site: Lyon}}
start: hr
components:
  - id: hr
    type: csv_source
    path: hr.csv
    attributes:
      - {{name: badges, multivalued: true, separator: "|"}}
      - {{name: start, type: Date}}
      - {{name: grade, type: Number}}
  - {{id: checks, type: validation, mandatory: [{{attribute: name, event: no name}}]}}
  - {{id: silo, type: update, actions: [{{action: set_silo, value: {id}}}]}}
  - id: load
    type: ledger_target
    concept: identity
    fields: {{id: id, surname: name, start: start}}
    extra: [team]
    encrypt: {encrypt}
  - {{id: diff, type: data_filter, unique: [id], encrypt: {encrypt}}}
  - {{id: out, type: file_target, path: out.csv}}
transitions:
  - {{from: hr, to: checks}}
  - {{from: checks, to: silo}}
  - {{from: silo, to: load}}
  - {{from: load, to: diff}}
  - {{from: diff, to: out}}
"""


def fill():
    from django.contrib.auth.models import User

    from collectorweb.roles import Role, set_roles
    from lines.models import Run
    from lines.models.schedules import Schedule
    from lines.reports.review import review_of, sign_off
    from lines.runs.scheduling import arm
    from tests.connections.support import stored
    from tests.operations.support import make_line, run_here

    def run(line, export):
        (line.uploads / "hr.csv").write_text(export, "utf-8")
        return run_here(line)

    rita = User.objects.create_user("rita", password=PASSWORD)
    set_roles(rita, Role.REVIEWER)
    stored("Payroll", "sql", url="postgresql://reader@127.0.0.1/payroll", password=SECRET)
    for name in ("plain", "encrypted"):
        line = make_line(text=LINE.format(id=name, encrypt=str(name == "encrypted").lower()))
        run(line, FIRST)
        second = run(line, SECOND)
        review = review_of(second.change_sets.get(path="diff"))
        review.decide(review.folding.patterns[0], "flagged", "Who renamed the team?", rita)
        sign_off(second, rita, "Seen.")
    held = make_line(text=LINE.format(id="held", encrypt="true"))
    run(held, FIRST)
    run(held, "".join(FIRST.splitlines(keepends=True)[:4]))
    held.server_variables = {"site": "Lille"}
    held.save()
    arm(Schedule(line=held, cron="30 2 * * *", time_zone="Europe/Paris"))
    assert list(Run.objects.order_by("pk").values_list("status", flat=True)) == ["succeeded"] * 5 + ["held"]


def main():
    import django
    from django.core.management import call_command

    version = tomllib.loads((HERE.parents[2] / "pyproject.toml").read_text())["project"]["version"]
    target = HERE / f"{version}.zip"
    if target.exists():
        sys.exit(f"{target} exists. Delete it first, but only if that version has not been released.")
    with tempfile.TemporaryDirectory() as home:
        for name in ("DATABASE_URL", "COLLECTOR_MASTER_KEY", "SECRET_KEY"):
            os.environ.pop(name, None)
        os.environ.update(COLLECTOR_HOME=home, COLLECTOR_MACHINE="test", DJANGO_SETTINGS_MODULE="collectorweb.settings")
        django.setup()
        call_command("migrate", verbosity=0, skip_checks=True)
        fill()
        call_command("backup", target)


if __name__ == "__main__":
    main()
