import pytest


@pytest.fixture
def installed(transactional_db, home):
    """A database and a data folder in which lines really run."""
    return home
