import pytest


@pytest.fixture
def admin(signed_in):
    return signed_in("admin", "editor")


@pytest.fixture
def editor(signed_in):
    return signed_in("editor")
