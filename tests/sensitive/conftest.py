import pytest

from collectorweb.sensitive.marks import set_right


@pytest.fixture(autouse=True)
def _installation(db, home):
    pass


@pytest.fixture
def rita(signed_in):
    """A reviewer without the right."""
    return signed_in("reviewer", name="rita")


@pytest.fixture
def paula(signed_in):
    """A reviewer with it."""
    client = signed_in("reviewer", name="paula")
    set_right(client.user, True)
    return client
