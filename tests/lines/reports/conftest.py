import pytest


@pytest.fixture(autouse=True)
def _installation(db, home):
    pass


@pytest.fixture
def reviewer(signed_in):
    return signed_in("reviewer", name="rita")
