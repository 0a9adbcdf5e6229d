"""The commands as real processes, with real commits."""

import subprocess

from tests.configuration.support import SECRETS, another_installation, build_everything, contents, export
from tests.operations.processes import Installation


def test_of_two_applies_at_once_on_postgresql_one_finds_nothing_to_do(folder, postgresql, tmp_path):
    with another_installation():
        build_everything()
        from_sqlite = export(folder)
    with Installation(tmp_path / "production", DATABASE_URL=postgresql.url(), **SECRETS) as production:
        both = [production.start("apply", folder, stderr=subprocess.STDOUT) for _ in range(2)]
        printed = [process.communicate(timeout=300)[0] for process in both]
        assert [process.returncode for process in both] == [0, 0], printed
        assert sorted(text.splitlines()[-1].split()[0] for text in printed) == ["Applied", "Nothing"]
        production.command("export_all", tmp_path / "again")
    assert contents(tmp_path / "again") == from_sqlite
