import os
from io import StringIO

import pytest
from cryptography.fernet import Fernet
from django.core.management import call_command

from collectorweb.keys import KEY_FILE, KEY_VARIABLE, master_keys, seal, unseal
from lines.runs import execution
from lines.runs.commit import approve
from notifications.models import Destination
from tests.operations.support import ago, fresh, make_line, run_here, titles_in_base


@pytest.fixture
def line(transactional_db, home):
    return make_line(encrypt=True)


def rotate():
    call_command("rotate_key", stdout=(output := StringIO()))
    return output.getvalue()


def rotate_next_day(home):
    os.utime(home / KEY_FILE, (ago(days=1).timestamp(),) * 2)
    return rotate()


@pytest.fixture
def during_the_next_run(monkeypatch):
    """Does something once a run has its key and has planned its work."""

    def arrange(action):
        execute = execution.execute

        def interrupted(*arguments):
            monkeypatch.setattr(execution, "execute", execute)
            action()
            execute(*arguments)

        monkeypatch.setattr(execution, "execute", interrupted)

    return arrange


@pytest.mark.parametrize("held", [False, True], ids=["committed", "held"])
def test_a_run_outlasts_any_number_of_rotations(line, home, during_the_next_run, held):
    run_here(line)
    said = []
    during_the_next_run(lambda: said.extend(rotate_next_day(home) for _ in range(3)))
    run = run_here(line, "new", count=2 if held else 20)
    assert run.status == ("held" if held else "succeeded")
    assert f"run {run.pk} may need" in said[-1]
    if held:
        approve(run, None, "Two are left.")
    assert set(titles_in_base(line)) == {"new"}
    assert fresh(run).change_sets.get().table().count() == 20

    rotate_next_day(home)
    rotate_next_day(home)
    assert len(master_keys()) == 2
    (home / KEY_FILE).write_text(master_keys()[0])
    assert set(titles_in_base(line)) == {"new"}


def test_a_secret_that_a_page_stores_after_two_rotations_still_opens(transactional_db, home):
    destination = Destination(name="team", address=seal(b"json://hooks.example.org"))
    rotate()
    rotate()
    destination.save()
    assert unseal(fresh(destination).address) == b"json://hooks.example.org"
    # A page may have read it just before it is sealed again, and write it back just after.
    rotate_next_day(home)
    destination.save()
    assert unseal(fresh(destination).address) == b"json://hooks.example.org"


def test_older_keys_of_the_variable_are_not_given_up_while_a_run_may_need_them(line, during_the_next_run, monkeypatch):
    old, new = (Fernet.generate_key().decode() for _ in range(2))
    monkeypatch.setenv(KEY_VARIABLE, old)
    said = []
    during_the_next_run(lambda: (monkeypatch.setenv(KEY_VARIABLE, f"{new} {old}"), said.append(rotate())))
    run_here(line, "new")
    assert "Keep every key" in said[0]
    assert "You can now remove" not in said[0]
    assert "You can now remove" in rotate()
    monkeypatch.setenv(KEY_VARIABLE, new)
    assert set(titles_in_base(line)) == {"new"}
