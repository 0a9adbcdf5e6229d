"""Today's code goes on from what each release stored. stored/installation.py says how to add a release."""

import json
import tomllib
from pathlib import Path

import pytest

from tests.operations.processes import MANAGE, Installation

pytestmark = pytest.mark.slow

BACKUPS = sorted((Path(__file__).parent / "stored").glob("*.zip"))


def in_both_bases(new, changed, deleted, unchanged):
    return {path: [new, changed, deleted, unchanged] for path in ("diff", "ledger/identity")}


def test_this_version_has_its_backup():
    version = tomllib.loads(MANAGE.with_name("pyproject.toml").read_text())["project"]["version"]
    assert version in [backup.stem for backup in BACKUPS]


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda backup: backup.stem)
def test_a_stored_installation_is_restored_and_goes_on(backup, tmp_path):
    with Installation(tmp_path) as installation:
        installation.command("restore", backup)
        printed = installation.shell(
            "import json; from tests.operations.stored.going_on import findings; print(json.dumps(findings()))"
        )
    line = {
        "pages": [True, True],
        "review": [12, "Seen."],
        "ledger": ["Sales", "Revenue"],
        "same input": in_both_bases(0, 0, 0, 20),
        "after a rollback": in_both_bases(1, 12, 1, 7),
        "earlier input": in_both_bases(1, 12, 1, 7),
    }
    assert json.loads(printed) == {
        "secret": True,
        "schedule": "30 2 * * * (Europe/Paris)",
        "held": ["delivered", 7, {"site": "Lille"}, in_both_bases(0, 0, 0, 3)],
        "plain": line,
        "encrypted": line,
    }
