"""A comparison that goes through the disk at every step gives what a plain one gives."""

import random
from functools import partial

import pytest

from lines.engine import gather, repeats, spool, tables
from tests.lines.components.nights import carried, night

LITTLE_MEMORY = [
    (spool, "MEMORY_BYTES", 0),
    (spool, "_PIECE_ROWS", 20),
    (tables, "_GROUP_ROWS", 16),
    (repeats, "_MEMORY_BYTES", 500),
    (repeats, "_PART_BYTES", 100),
    (gather, "LOAD_BYTES", 1_000),
    (gather, "_PAGE_ROWS", 23),
]


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_nights_with_repeated_keys(bench, monkeypatch, seed):
    for module, name, value in LITTLE_MEMORY:
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(bench, "run", partial(bench.run, batch_size=20))
    chance, before = random.Random(seed), {}
    for _ in range(3):
        rows = [{"id": str(key), "title": chance.choice("aab")} for key in chance.choices(range(250), k=300)]
        result = night(bench, rows, winner="last", force=True)
        now = {row["id"]: row["title"] for row in rows}
        found = {
            kind: [(row["id"], row["title"]) for row in carried(result, kind)]
            for kind in ("new", "changed", "unchanged", "deleted")
        }
        assert sorted(found["new"]) == sorted(item for item in now.items() if item[0] not in before)
        assert sorted(found["changed"]) == sorted(item for item in now.items() - before.items() if item[0] in before)
        assert sorted(found["unchanged"]) == sorted(now.items() & before.items())
        assert found["deleted"] == sorted(item for item in before.items() if item[0] not in now)
        before = now
