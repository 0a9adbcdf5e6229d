"""Today's code goes on from what each release stored. stored_since.py says how to add a release."""

import json
import tomllib
from pathlib import Path

import pytest

from tests.operations.processes import MANAGE, Installation

pytestmark = pytest.mark.slow

BACKUPS = sorted((Path(__file__).parent / "stored").glob("*.zip"))


def in_both_bases(new, changed, deleted, unchanged):
    return {path: [new, changed, deleted, unchanged] for path in ("diff", "ledger/identity")}


def findings_after_restoring(backup, folder, module):
    with Installation(folder) as installation:
        installation.command("restore", backup)
        code = f"import json; from tests.operations.{module} import findings; print(json.dumps(findings()))"
        return json.loads(installation.shell(code))


def test_this_version_has_its_backup():
    version = tomllib.loads(MANAGE.with_name("pyproject.toml").read_text())["project"]["version"]
    assert version in [backup.stem for backup in BACKUPS]


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda backup: backup.stem)
def test_a_stored_installation_is_restored_and_goes_on(backup, tmp_path):
    found = findings_after_restoring(backup, tmp_path, "stored.going_on")
    line = {
        "pages": [True, True],
        "review": [12, "Seen."],
        "ledger": ["Sales", "Revenue"],
        "same input": in_both_bases(0, 0, 0, 20),
        "after a rollback": in_both_bases(1, 12, 1, 7),
        "earlier input": in_both_bases(1, 12, 1, 7),
    }
    assert found == {
        "secret": True,
        "schedule": "30 2 * * * (Europe/Paris)",
        "held": ["delivered", 7 if backup.stem == "0.1.0" else 8, {"site": "Lille"}, in_both_bases(0, 0, 0, 3)],
        "plain": line,
        "encrypted": line,
    }


@pytest.mark.parametrize("backup", BACKUPS[1:], ids=lambda backup: backup.stem)
def test_what_later_releases_store_besides_is_restored(backup, tmp_path):
    assert findings_after_restoring(backup, tmp_path, "stored_since") == {
        "saved query": True,
        "standing decision": ["team Sales → Revenue", "The team was renamed.", "expired"],
        "sample": True,
        "destination": True,
        "nested secret": True,
        "owners": [["ann", "001", "rule"], ["svc", "002", "decision"]],
        "finding": ["waived", "Agreed.", ["opened", "waived", "comment"]],
        "policy": [["Admins"], ["Pay and approve", "Pay and approve"]],
        "plans": [[["Ann", "done"], ["Bob", "left_out"]], [["Cy", "pending"]]],
        "undo": [["Ann", "pending"]],
        "team": ["Wiki team", "editor", True],
        "sensitive": ["salary"],
        "audit log": [True, []],
        "review": [2, "Not needed.", "ann"],
        "kept inputs": "same",
        "cases": ["passed"],
    }
