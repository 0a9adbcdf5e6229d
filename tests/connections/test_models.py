import pytest
from django.core.exceptions import ValidationError
from django.db import IntegrityError

from connections.errors import AccessError
from connections.models import Connection, connection_identifier
from tests.connections.support import stored

pytestmark = pytest.mark.usefixtures("db", "home")


def test_an_identifier_is_a_letter_and_up_to_441_more_characters():
    connection_identifier("a" + "Z9.-" * 110 + "x")
    for refused in ("", "9a", "a_b", "a b", "é", "a\n", "a" * 443):
        with pytest.raises(ValidationError):
            connection_identifier(refused)


def test_an_identifier_is_unique_and_found_in_any_letter_case():
    connection = stored("Payroll", "folder", path="/srv")
    assert (Connection.find("PAYROLL"), Connection.find("Pay_oll"), Connection.find("a\0")) == (connection, None, None)
    with pytest.raises(IntegrityError):
        stored("payroll", "folder", path="/srv")


@pytest.mark.parametrize(
    ("package", "deactivation", "allowed"),
    [
        ("sql", 0, "Read and write"),
        ("sql", 1, "Write"),
        ("sql", 2, "Read"),
        ("ldap", 0, "Read"),
        ("ldap", 1, "Do nothing"),
    ],
)
def test_what_lines_may_do(package, deactivation, allowed):
    assert Connection(package=package, deactivation=deactivation).allowed == allowed


def test_incomplete_settings_are_named():
    with pytest.raises(AccessError, match=r"incomplete.*servers: This setting is required"):
        stored("Dir", "ldap", login="me").access()
