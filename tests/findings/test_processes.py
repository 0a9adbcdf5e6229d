"""Findings under `run_line` in real processes, from PostgreSQL through a backup to SQLite."""

import json

import pytest

from tests.operations.processes import Installation

pytestmark = pytest.mark.slow

LINE = """
format: 1
id: {name}
start: in
components:
  - {{id: in, type: csv_source, path: {name}.csv}}
  - {{id: out, type: ledger_target, concept: {concept}, fields: {fields}}}
transitions: [{{from: in, to: out}}]
"""
HISTORY = """
import json
from findings.models import Event
events = Event.objects.filter(finding__of_check="leavers").order_by("finding__silo", "pk")
print(json.dumps(list(events.values_list("finding__record_id", "kind", "run"))))
"""


def test_lines_that_commit_together_open_each_finding_once_and_a_backup_keeps_them(postgresql, tmp_path):
    def line(name, concept, text):
        fields = "{" + ", ".join(f"{field}: {field}" for field in text.split()[0].split(",")) + "}"
        (tmp_path / f"{name}.csv").write_text(text.replace(" ", "\n") + "\n")
        (tmp_path / f"{name}.yaml").write_text(LINE.format(name=name, concept=concept, fields=fields))
        return f"{name}.yaml"

    postgresql.execute("CREATE DATABASE findings")
    with Installation(tmp_path / "one", DATABASE_URL=postgresql.url("findings")) as one:
        one.run_line(line("hr", "identity", "id,end 1,2020-01-01"), cwd=tmp_path)
        files = [line(name, "account", f"id,identity,disabled {name},1,false") for name in ("ad", "erp")]
        together = [one.start("run_line", file, "--json", cwd=tmp_path) for file in files]
        ad, erp = (json.loads(process.communicate()[0])["run"] for process in together)
        one.command("backup", tmp_path / "all.zip")
    with Installation(tmp_path / "other", DATABASE_URL="") as other:
        other.command("restore", tmp_path / "all.zip")
        fix = other.run_line(line("ad", "account", "id,identity,disabled ad,1,true"), cwd=tmp_path)["run"]
        assert json.loads(other.shell(HISTORY)) == [["ad", "opened", ad], ["ad", "fixed", fix], ["erp", "opened", erp]]
