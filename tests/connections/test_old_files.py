"""A file target that gets no records, and the file of an earlier run."""

import pytest
from django.core.management import call_command

from tests.connections.support import chain, run, source, stored


@pytest.fixture
def night(installed, tmp_path):
    stored("F", "csv", path=str(tmp_path))
    stored("Share", "folder", path=str(tmp_path))
    (tmp_path / "in.csv").write_text("id\n1\n")

    def run_with(when_empty, path="new.csv", **options):
        writing = {"type": "file_target", "connection": "Share", "path": path, "when_empty": when_empty}
        return run(chain(source("F_in"), {"type": "data_filter", "unique": ["id"]}, writing, carries="new"), **options)

    assert run_with("nothing").notes == []
    return run_with


def test_a_file_that_is_left_is_named_on_the_run(night, tmp_path, signed_in):
    done = night("nothing")
    assert (tmp_path / "new.csv").read_text() == "id\n1\n"
    assert "Share: new.csv is still the file of 20" in signed_in("reviewer").get(done.get_absolute_url()).text
    assert night("nothing", "never.csv").notes == []


def test_the_command_says_so_too(night, capsys):
    call_command("run_line", "line", "--no-limits")
    assert "Note: Share: new.csv is still the file of" in capsys.readouterr().out


def test_it_is_removed_after_the_commit_if_that_is_chosen(night, tmp_path):
    night("remove", dry_run=True)
    assert (tmp_path / "new.csv").exists()
    for _ in range(2):
        delivery = night("remove").deliveries.get()
        assert (delivery.label, delivery.status) == ("Share: new.csv (remove)", "delivered")
        assert not (tmp_path / "new.csv").exists()
