import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats.dn import escape_dn_value, is_within, normal_dn

seeded = settings(derandomize=True, deadline=None, database=None)
values = st.text(st.sampled_from('aB é,+;"\\<>#=/\0\n') | st.characters(codec="utf-8"), max_size=8)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CN=Jo Doe,DC=X", "cn=jo doe,dc=x"),
        (" cn = a , dc = x ", "cn=a,dc=x"),
        (r"CN=Desk\, North,DC=x", r"cn=desk\2C north, dc=x"),
        ('cn="Doe, Jo",dc=x', r"cn=Doe\2c Jo,dc=x"),
        (r"cn=Ren\C3\89,dc=x", "cn=rené,dc=x"),
        ("cn=rene\u0301", "cn=René"),
        ("cn=a+uid=b,dc=x", "UID=b + CN=a,dc=x"),
        ("cn=a;dc=x", "cn=a,dc=x"),
        (r"cn=a\=b\#c", "cn=a=b#c"),
        (r"cn=a\ ,dc=x", r"cn=a\20 ,dc=x"),
        ("OID.2.5.4.3=#0401AB", "2.5.4.3=#0401ab"),
        (" ", ""),
    ],
)
def test_two_spellings_are_equal(one, other):
    assert normal_dn(one) == normal_dn(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"cn=Desk\,North", r"cn=Desk\, North"),
        (r"cn=a\,dc=x", "cn=a,dc=x"),
        (r"cn=a\+uid=b", "cn=a+uid=b"),
        ("cn=a,ou=b", "ou=b,cn=a"),
        (r"cn=a\ ", "cn=a"),
        (r"cn=\#0401", "cn=#0401"),
        (r"cn=a\5C2C", r"cn=a\2C"),
    ],
)
def test_different_names_stay_different(one, other):
    assert normal_dn(one) != normal_dn(other)


@pytest.mark.parametrize(
    "text", ["jdoe", "cn=Doe, Jo", "cn=a,", "=a", "cn=a\\", r"cn=\zz", r"cn=\FF", 'cn="a', "a b=c", "YWJjZA==", "YWI="]
)
def test_other_text_is_no_dn(text):
    with pytest.raises(ValueError, match="not a distinguished name"):
        normal_dn(text)


@pytest.mark.parametrize(
    ("dn", "base", "expected"),
    [
        ("cn=a,ou=People,dc=x", "OU=people, DC=x", True),
        ("dc=x", "DC=X", True),
        ("dc=x", "", True),
        ("dc=x", "ou=a,dc=x", False),
        ("cn=a,myou=a,dc=x", "ou=a,dc=x", False),
        (r"cn=b\,ou=a,dc=x", "ou=a,dc=x", False),
        ("cn=b+ou=a,dc=x", "ou=a,dc=x", False),
    ],
)
def test_is_within_goes_by_rdns(dn, base, expected):
    assert is_within(dn, base) is expected


@pytest.mark.parametrize(
    ("text", "escaped"),
    [("Doe, Jo", r"Doe\, Jo"), ("#a#", r"\#a#"), (" a ", r"\ a\ "), (" ", r"\ "), ("é\0\n", r"é\00\0A")],
)
def test_escaping(text, escaped):
    assert escape_dn_value(text) == escaped


@seeded
@given(values)
def test_an_escaped_value_equals_its_hex_pairs(value):
    pairs = "".join(f"\\{byte:02x}" for byte in value.encode())
    normal = normal_dn(f"cn={escape_dn_value(value)},dc=x")
    assert normal == normal_dn(f"CN = {pairs} , DC=x")
    assert normal.count(",") == 1
    assert normal_dn(normal) == normal
