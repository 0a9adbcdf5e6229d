import random
from contextlib import suppress

import pyarrow as pa

from connections.formats.dn import is_within_normal, normal_dn
from connections.formats.dn_columns import are_dns, are_within, normal_dns

TYPES = ["cn", "DC", "msDS-x_1", "2.5.4.3", "OID.2.5", " ou", "ou ", ""]
ESCAPES = [r"\,", r"\2c", r"\2C", r"\\", r"\ ", r"\41", r"\C3", r"\+"]
PARTS = [*"aaBBéÉßẞİıſΣςЖ王 ", *'{}!?%|~-_.@#=,+;"<\\\0\n\u0301', *ESCAPES]


def normal_or_none(text):
    with suppress(ValueError):
        return normal_dn(text)


def test_a_column_gives_what_each_text_gives():
    chance = random.Random(1)

    def rdn():
        return (
            f"{chance.choice(TYPES[: chance.choice([3, 8])])}={''.join(chance.choices(PARTS, k=chance.randrange(4)))}"
        )

    texts = [chance.choice(",,,+;").join([rdn(), *chance.choice([[], [rdn()], ["dc=X"]])]) for _ in range(20_000)]
    texts += ["", " ", "jdoe", "YWI=", "YQ=="]
    texts += [f"cn={chr(code)}" for code in [*range(0x600), *range(0x4D00, 0xA000, 7)]]
    column, expected = pa.array(["skipped", *texts])[1:], list(map(normal_or_none, texts))
    assert normal_dns(column).to_pylist() == expected
    assert are_dns(column).tolist() == [normal is not None for normal in expected]
    within = [normal is not None and is_within_normal(normal, "dc=x") for normal in expected]
    assert are_within(column, "dc=x").tolist() == within


def test_null_has_no_normal_form():
    assert normal_dns(pa.array([None, "CN=A", "cn = b"])).to_pylist() == [None, "cn=a", "cn=b"]
