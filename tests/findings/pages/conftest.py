import pytest

from tests.findings.pages.visiting import PEOPLE, load_accounts
from tests.findings.support import load, only


@pytest.fixture
def leavers(clock):
    """On 1 March 2024: five open findings of `leavers`, of which four are in the silo `ad`. Other checks are off."""
    only("leavers")
    load("identity", PEOPLE)
    load_accounts()
    return clock


@pytest.fixture
def reviewer(clock, signed_in, settings):
    settings.SESSION_COOKIE_AGE = 10**8
    return signed_in("reviewer", name="rita")


@pytest.fixture
def editor(clock, signed_in):
    return signed_in("editor", name="ed")


@pytest.fixture
def viewer(clock, signed_in):
    return signed_in("viewer", name="vic")
