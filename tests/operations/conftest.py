import pytest
from django.db import connection

from tests.operations.processes import Installation
from tests.operations.support import make_line


@pytest.fixture
def installation(transactional_db, home, settings):
    """Real processes on the test's own database and data folder."""
    database = f"sqlite:///{connection.settings_dict['NAME']}"
    with Installation(home, DATABASE_URL=database, SECRET_KEY=settings.SECRET_KEY) as installation:
        yield installation


@pytest.fixture
def line(transactional_db, home):
    return make_line()
