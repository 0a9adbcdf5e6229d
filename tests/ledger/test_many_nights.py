"""The run that added a link is found through the files that sum up stretches of nights."""

import random

import pytest

from ledger import additions
from lines.models import ChangeSet
from lines.models.stored import in_home
from tests.ledger.support import go_back, holders, load, march

pytestmark = pytest.mark.usefixtures("db", "home")
PEOPLE = [f"u{number}" for number in range(12)]


@pytest.fixture(autouse=True)
def short_stretches(monkeypatch):
    monkeypatch.setattr(additions.Compared, "ends_a_stretch", property(lambda self: _run_of(self.file) % 3 == 0))


def _run_of(file):
    return int(file.split("/")[1])


def live(count, **settings):
    """Gives each night's run, with the run that added each of its members."""
    load("account", " ".join(["id", *PEOPLE]), at=march(1))
    load("group", "id g", at=march(1))
    chance, since, nights = random.Random(1), {}, []
    for day in range(1, count + 1):
        members = [*PEOPLE[:2], *chance.sample(PEOPLE[2:], 7)]
        text = " ".join(["group,member", *(f"g,{name}" for name in members)])
        done = load("membership", text, at=march(day), force=True, settings=settings)
        since = {name: since.get(name, done.pk) for name in members}
        nights.append((done, since))
    return nights


def asked_afresh(day=None):
    additions._of_one.cache_clear()
    additions._of_stretch.cache_clear()
    return {row["account"]["id"]: row["since"] and row["since"]["run"] for row in holders("group", "g", day)}


def summaries():
    return sorted(in_home("runs").glob("*/*.added.parquet"))


@pytest.mark.parametrize("encrypt", [False, True])
def test_every_day_names_the_runs_that_added_its_links(encrypt):
    nights = live(9, encrypt=encrypt)
    for day, (_, since) in reversed(list(enumerate(nights, 1))):
        assert asked_afresh(day) == since
    assert {path.read_bytes()[:4] for path in summaries()} == {b"PARE" if encrypt else b"PAR1"}
    go_back(nights[4][0], march(20))
    assert asked_afresh() == nights[4][1]


def test_a_damaged_summary_is_made_again_and_then_spares_its_nights():
    nights = live(8)
    asked_afresh()
    summaries()[0].write_bytes(b"PAR1")
    assert asked_afresh() == nights[-1][1]
    last = max(int(path.parent.name) for path in summaries())
    for change_set in ChangeSet.objects.filter(run__lte=last).exclude(file=""):
        in_home(change_set.file).unlink()
    assert asked_afresh() == nights[-1][1]


def test_a_link_from_a_run_that_is_gone_has_no_origin():
    nights = live(7)
    asked_afresh()
    oldest_kept = nights[5][0].pk
    ChangeSet.objects.filter(run__lt=oldest_kept).delete()
    assert asked_afresh() == {name: run if run >= oldest_kept else None for name, run in nights[-1][1].items()}
