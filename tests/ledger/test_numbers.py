"""What is worked out on numbers, for speed, agrees with the plain way on texts or in SQL."""

import random

import pyarrow as pa
import pytest

from ledger import coding
from ledger.coding import Coder, numbered_together
from ledger.concepts import SILO, Concept
from ledger.derived import access
from ledger.engine import Engine, TooLarge
from ledger.keys import normal_key
from ledger.load_keys import LoadKeys
from lines.engine import columns
from lines.engine.compare.keys import exact_keys

TEXTS = ["cn=Jo", "CN=jo", "cn = JO", "ref=aB", "ref=ab", "a\r\nb", "a\nb", "cn=a\r\nb", "cn=A\nb", "jo", "Jo", ""]


def alike(values):
    return columns.codes(pa.array(values))[0].tolist()


def coded(texts):
    return Coder(pa.array([text or None], pa.string()) for text in texts).coded()


@pytest.mark.parametrize("seed", range(3))
def test_keys_are_respelled_as_first_met_and_numbered_as_a_comparison_matches_them(seed, monkeypatch):
    monkeypatch.setattr(coding, "_LEAST_BYTES", 20)
    chance, names = random.Random(seed), [SILO, "group", "member"]
    for _ in range(30):
        texts, sizes = chance.sample(TEXTS, chance.randint(1, 5)), (chance.randrange(12), chance.randrange(12))
        before, now = ({name: chance.choices(texts, k=size) for name in names} for size in sizes)
        keys = LoadKeys(*({name: coded(side[name]) for name in names} for side in (now, before)))
        for name in names[1:]:
            first_met = {normal_key(text): text for text in reversed(before[name] + now[name])}
            now[name] = [first_met[normal_key(text)] for text in now[name]]
        assert {name: coded.to_pylist() for name, coded in keys.now.items()} == now
        exact = exact_keys([pa.array(now[name] + before[name], pa.string()) for name in names])
        assert alike([*keys.numbers.now, *keys.numbers.before] or exact) == alike(exact)
        assert keys.silos_gone == sorted(set(before[SILO]) - set(now[SILO]))


def test_numbers_that_would_overflow_together_stay_apart():
    parts = ([0, 1, 0], [5, 5, 5], [7, 7, 7])
    assert alike(numbered_together((pa.array(part).to_numpy(), 2**32) for part in parts)) == [0, 1, 0]


def random_links(highest):
    chance = random.Random(highest)
    things = [kind.first_node + n for kind in (Concept.GROUP, Concept.PERMISSION) for n in (1, 2, 3, highest)]
    holders = [*(Concept.ACCOUNT.first_node + n for n in range(1, 30)), things[0], None]
    reach = sorted({(start, node) for start in things for node in [start, *chance.sample(things, 2)]})
    links = [(chance.choice(holders), chance.choice([*things, None])) for _ in range(100)]
    return [
        pa.table([pa.array(column, pa.int32()) for column in zip(*rows, strict=True)], names)
        for rows, names in ((links, ["child", "parent"]), (reach, ["start", "node"]))
    ]


@pytest.mark.parametrize("highest", [4, 32_767, 32_768])
def test_the_lists_of_access_are_those_of_a_join(highest, monkeypatch):
    monkeypatch.setattr(access, "_WAYS_AT_ONCE", 20)
    monkeypatch.setattr(access, "_PARTS_OF_A_BATCH", 3)
    links, reach = random_links(highest)
    sql = f"""
        SELECT child AS account, list_sort(list(DISTINCT code) FILTER (node = parent)) AS direct,
               list_sort(list(DISTINCT code)) AS held
        FROM links JOIN (SELECT *, {access.CODE} AS code FROM reach) ON start = parent
        WHERE child < {Concept.GROUP.first_node} GROUP BY child ORDER BY child
    """
    expected = Engine().select(sql, links=links, reach=reach)
    assert access.account_access(links[:50], links[50:], reach).to_pylist() == expected.to_pylist()


def test_lists_that_do_not_fit_into_memory_are_refused(monkeypatch):
    monkeypatch.setattr(access, "MEMORY_BYTES", 100)
    links, reach = random_links(4)
    with pytest.raises(TooLarge, match="Ask about less"):
        access.account_access(links, links[:0], reach)
