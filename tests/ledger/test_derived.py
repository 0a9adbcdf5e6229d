"""What is worked out from the loads can always be made again, and is as secret as they are."""

import os
import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from ledger import queries
from ledger.asking.confined import Confined
from ledger.asking.statements import prepared
from ledger.derived import store
from ledger.derived.tables import TABLES
from ledger.engine import Engine
from ledger.upkeep import prepare_today, remove_old
from lines.engine import gather, tables
from lines.models import Snapshot
from tests.ledger.support import ledger, load, march, stored

pytestmark = pytest.mark.usefixtures("db", "home")


@pytest.fixture(autouse=True)
def a_new_process():
    store.in_memory.clear()


def test_a_commit_leaves_nothing_for_the_cheap_pages_to_work_out(django_capture_on_commit_callbacks, monkeypatch):
    with django_capture_on_commit_callbacks(execute=True):
        load("group", "id,name g,Staff")
    store.in_memory.clear()
    monkeypatch.setattr(Engine, "__init__", None)
    assert [row["name"]["name"] for row in queries.holdable(ledger())] == ["Staff"]
    assert (len(queries.silos(ledger())), len(queries.log(ledger()))) == (1, 1)


def test_a_missing_or_damaged_file_is_made_again(home):
    load("account", "id,login 1,ann")
    assert stored("account", "login") == ["ann"]
    for path in (home / "derived").iterdir():
        path.write_bytes(path.read_bytes()[:-1] + b"??")
    for harm in (lambda: None, lambda: shutil.rmtree(home / "derived"), lambda: None):
        harm()
        store.in_memory.clear()
        assert stored("account", "login") == ["ann"]


def test_two_processes_that_make_one_table_give_its_records_the_same_numbers(home):
    load("account", "silo,id eu,a eu,A us,a eu,é eu,e eu,01 eu,1")
    load("membership", "silo,group,member eu,g,a eu,g,A us,g,a eu,G,1 eu,g,01")
    made = []
    for _ in range(2):
        made.append({name: ledger().table(name) for name in TABLES})
        store.in_memory.clear()
        shutil.rmtree(home / "derived")
    assert made[0] == made[1]


def test_the_ledger_is_read_even_if_nothing_can_be_written(home):
    (home / "derived").touch()
    load("account", "id,login 1,ann")
    assert stored("account", "login") == ["ann"]


def test_what_rests_on_an_encrypted_load_needs_its_key_and_never_spills(home, tmp_path):
    load("identity", "id,surname 1,Quillfeather 2,Ash", settings={"encrypt": True})
    load("identity", "id,surname 2,Ash", settings={"encrypt": True}, force=True)
    load("account", "id,identity a,1")
    prepare_today()
    assert not any(b"uillfeather" in path.read_bytes() for path in (home / "derived").iterdir())
    for name in ("identity_rows", "former_owners", "account_references"):
        recipe = ledger().recipes[name]
        without_keys = frozenset(source._replace(sealed_key="") for source in recipe.sources)
        assert store._read(recipe).equals(ledger().table(name))
        with pytest.raises(store.InvalidTag):
            store._read(store.Recipe(recipe.digest, without_keys, recipe.make))

    def spills(sql):
        database = Confined(prepared(ledger(), sql, march(1), "UTC")[0], 10, tmp_path)._database
        return bool(database.execute("SELECT current_setting('temp_directory')").fetchall()[0][0])

    assert (spills("FROM accounts"), spills("FROM groups")) == (False, True)


def test_retention_removes_what_nobody_reads_and_what_rests_on_a_removed_load(home):
    def kept():
        return [ledger(day).recipes["account_rows"].path.exists() for day in (2, 3)]

    for day in (1, 2, 3):
        load("account", f"id 1 {day + 1}", at=march(day), force=True)
        stored("account", "id", day=day)
    oldest = ledger(1).recipes["account_rows"].path
    Snapshot.objects.filter(pk=Snapshot.objects.earliest("pk").pk).update(removed_at=timezone.now())
    remove_old(timezone.now())
    assert (oldest.exists(), kept()) == (False, [True, True])
    for path in (home / "derived").iterdir():
        os.utime(path, (long_ago := (timezone.now() - timedelta(days=36)).timestamp(), long_ago))
    remove_old(timezone.now())
    assert kept() == [False, True]


def test_a_load_that_is_the_same_as_before_needs_no_new_tables(monkeypatch):
    monkeypatch.setattr(tables, "_GROUP_ROWS", 8)
    digests = set()
    for piece_rows in (1, 3, 100):
        monkeypatch.setattr(gather, "_PAGE_ROWS", piece_rows)
        load("account", "id " + " ".join(map(str, range(11))))
        digests.add(ledger().recipes["account_rows"].digest)
    assert len(digests) == 1
