import pytest

from tests.servers import PostgreSQL


@pytest.fixture(scope="module")
def postgresql():
    with PostgreSQL() as server:
        yield server
