"""A table that a line's targets keep equals the source after every night, however its keys are spelt."""

import random

import pytest

from tests.connections.databases.support import SqliteDatabase, keeping
from tests.connections.support import run

NIGHTS = 5
SPELLINGS = {
    "number": lambda key, chance: "0" * chance.randrange(3) + str(key),
    "case": lambda key, chance: chance.choice(["ann", "Ann", "ANN"]) + str(key),
    "spaces": lambda key, chance: f"k{key}" + " " * chance.randrange(3),
}
KEY_TYPES = {
    "sqlite": {"number": "integer", "case": "text COLLATE NOCASE", "spaces": "text COLLATE RTRIM"},
    "postgresql": {"number": "integer", "case": "text COLLATE caseless", "spaces": "bpchar"},
    "mariadb": {"number": "integer", "case": "varchar(9)", "spaces": "varchar(9)"},
}
CASELESS = "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"


@pytest.mark.parametrize(("spelling", "shape"), [("number", "referenced"), ("case", "heap"), ("spaces", "indexed")])
def test_a_kept_table_equals_its_source(database, installed, tmp_path, spelling, shape):
    chance = random.Random(f"{database.name} {spelling}")
    origin = SqliteDatabase(tmp_path / "origin.db")
    origin("CREATE TABLE t (id text, name text)")
    origin.stored("Origin", "t")
    if database.name == "postgresql":
        database(CASELESS)
    kind = KEY_TYPES[database.name][spelling]
    database(f"CREATE TABLE t (id {kind} {'' if shape == 'heap' else 'PRIMARY KEY'}, name text)")
    if shape == "referenced":
        database(f"CREATE TABLE badges (holder {kind}, FOREIGN KEY (holder) REFERENCES t (id) ON DELETE CASCADE)")
    database.stored("D", "t")
    database.stored("E", "t")
    line = keeping("Origin_t", "D_t", chance.choice(["D_t", "E_t"]))
    for _ in range(NIGHTS):
        keys = chance.sample(range(30), chance.randrange(12, 30))
        rows = [(SPELLINGS[spelling](key, chance), chance.choice("ab")) for key in keys]
        origin("DELETE FROM t", f"INSERT INTO t VALUES {', '.join(map(repr, rows))}")
        done = run(line)
        assert (done.error, {delivery.error for delivery in done.deliveries.all()}) == ("", {""})
        stored = {"number": int, "case": str, "spaces": str.rstrip}[spelling]
        assert sorted((stored(key), name) for key, name in database.rows("t")) == sorted(
            (stored(key), name) for key, name in rows
        )
