import pytest

from tests.lines.views.support import HR_LINE, publish


@pytest.fixture
def editor(signed_in):
    return signed_in("editor")


@pytest.fixture
def line(db, home):
    return publish(HR_LINE)
