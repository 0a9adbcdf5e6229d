from dataclasses import dataclass

import pytest
from django.core.management import ManagementUtility

from tests.lines.views.support import HR_LINE, MONDAY


@dataclass
class Outcome:
    code: int
    output: bytes
    errors: str

    @property
    def text(self):
        return self.output.decode()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with a line file and its input."""
    folder = tmp_path / "work"
    folder.mkdir()
    (folder / "hr.yaml").write_text(HR_LINE)
    (folder / "hr.csv").write_bytes(MONDAY)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def manage(transactional_db, home, folder, capsysbinary):
    """Carries out a command line in this process. What would be a traceback fails the test."""

    def carry_out(command):
        code = 0
        try:
            ManagementUtility(["manage.py", *command.split()]).execute()
        except SystemExit as ending:
            code = ending.code
        output, errors = capsysbinary.readouterr()
        return Outcome(code, output, errors.decode())

    return carry_out
