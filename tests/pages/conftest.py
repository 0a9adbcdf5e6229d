import pytest

from tests.pages.support import HR_LINE, publish
from tests.security.sandboxed import sandbox  # noqa: F401


@pytest.fixture
def editor(signed_in):
    return signed_in("editor")


@pytest.fixture
def line(db, home):
    return publish(HR_LINE)
