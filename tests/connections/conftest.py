import pytest

from tests.servers import PostgreSQL


@pytest.fixture(scope="module")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture
def installed(transactional_db, home):
    """A database and a data folder in which lines really run."""
    return home
