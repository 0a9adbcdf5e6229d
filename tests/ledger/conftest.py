import pytest


@pytest.fixture
def reviewer(signed_in):
    return signed_in("reviewer")
