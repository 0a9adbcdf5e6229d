import pytest

from tests.lines.editor.support import HR_LINE, MONDAY, Desk
from tests.lines.views.support import publish


@pytest.fixture
def desk(signed_in):
    """Ada's editor, open on a published line."""
    desk = Desk(signed_in("editor", name="ada"), publish(HR_LINE))
    desk.upload("hr.csv", MONDAY)
    return desk
