import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from ledger.keys import normal_key, normal_keys

PIECES = [
    "cn=",
    ",OU=",
    "Jo",
    "É",
    "ß",
    "İ",
    "ς",
    "e\u0301",
    " ",
    ",",
    "=",
    "+",
    "#",
    "\\",
    "\\,",
    "\\2C",
    "\\2c",
    "\\\\",
]


def agree(keys):
    assert normal_keys(pa.array(keys, pa.string())).to_pylist() == [normal_key(key) for key in keys]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), max_size=20))
def test_a_column_of_keys_is_folded_like_each_key(texts):
    agree([*texts, *(f"CN={text}" for text in texts), *(f"CN=a{text}b,DC=x" for text in texts)])


def test_every_letter_is_folded_alike():
    letters = map(chr, [*range(1, 0x600), *range(0x4DF0, 0xA010)])
    agree([f"CN={letter}a{letter}{letter}" for letter in letters])
