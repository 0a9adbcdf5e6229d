import pytest

from tests.connections.databases.support import MariaDatabase, PostgresDatabase, SqliteDatabase
from tests.servers import PostgreSQL


@pytest.fixture(scope="session")
def postgresql():
    """No test here stops it, so they share one."""
    with PostgreSQL() as server:
        yield server


@pytest.fixture
def lite(tmp_path):
    return SqliteDatabase(tmp_path / "a b#.db")


@pytest.fixture
def postgres(postgresql):
    return PostgresDatabase(postgresql)


@pytest.fixture
def maria(mariadb):
    return MariaDatabase(mariadb)


_SERVERS = [pytest.param(name, marks=pytest.mark.slow) for name in ("postgres", "maria")]


@pytest.fixture(params=["lite", *_SERVERS])
def database(request):
    """An empty database of each product."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=_SERVERS)
def server(request):
    """The same, without SQLite."""
    return request.getfixturevalue(request.param)
