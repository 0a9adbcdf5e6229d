import pytest

from tests.editor.support import HR_LINE, MONDAY, Desk
from tests.pages.support import publish
from tests.security.sandboxed import sandbox  # noqa: F401


@pytest.fixture
def desk(signed_in):
    """Ada's editor, open on a published line."""
    desk = Desk(signed_in("editor", name="ada"), publish(HR_LINE))
    desk.upload("hr.csv", MONDAY)
    return desk
