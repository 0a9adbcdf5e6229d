import pytest

from tests.lines.commands.conftest import folder, manage  # noqa: F401
from tests.replays.support import Stage


@pytest.fixture
def stage(db, home, tmp_path):
    return Stage(tmp_path)
