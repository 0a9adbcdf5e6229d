"""A read from a real server that ends early fails the run, reports nobody as deleted, and leaves the base alone."""

from contextlib import contextmanager

import pytest

from tests.connections.support import ldap_settings, people
from tests.connections.watch import Watch
from tests.servers import PASSWORD, Slapd, certificate, relay, silent_server

pytestmark = pytest.mark.usefixtures("installed")

ENTRIES, ROWS = 300, 45_000


@pytest.fixture(scope="module")
def slapd():
    with Slapd(people(ENTRIES)) as server:
        yield server


@pytest.fixture
def directory(slapd, tmp_path):
    watch = Watch("ldap", ldap_settings(slapd, page_size=50), "dn", tmp_path)
    assert watch.count == ENTRIES
    return watch


@pytest.fixture
def database(postgresql, tmp_path):
    query = f"SELECT n AS id, md5(n::text) AS name FROM generate_series(1, {ROWS}) n"
    settings = {"url": url(postgresql.port), "password": PASSWORD, "tables": [{"name": "people", "query": query}]}
    watch = Watch("sql", settings, "id", tmp_path)
    assert watch.count == ROWS
    return watch


def url(port, options="sslmode=disable"):
    return f"postgresql://tester@127.0.0.1:{port}/postgres?{options}"


def servers(slapd, **changes):
    return ldap_settings(slapd, **changes)["servers"]


@contextmanager
def stopping(server, port, after_bytes):
    """A port through which the server is stopped in mid-answer. It is started again afterwards."""
    with relay(port, after_bytes, server.stop) as through:
        yield through
    assert server.process.poll() is not None
    server.start()


def test_a_directory_stopped_in_mid_read(directory, slapd):
    with stopping(slapd, slapd.tls_port, 25_000) as port:
        directory.fails("lost before the end", servers=servers(slapd, port=port))
    directory.recovers()


def test_a_database_stopped_in_mid_read(database, postgresql):
    with stopping(postgresql, postgresql.port, 1_600_000) as port:
        failed = database.fails("lost before the end", url=url(port))
    assert 0 < failed.records < ROWS
    database.recovers()


def test_a_size_limit(tmp_path):
    with Slapd(people(ENTRIES)) as slapd:
        watch = Watch("ldap", ldap_settings(slapd, page_size=50), "dn", tmp_path)
        slapd.stop()
        slapd.size_limit = ENTRIES - 1
        slapd.start()
        watch.fails("stopped at its size limit")


def test_a_wrong_base_dn(directory, slapd):
    directory.fails("does not exist", servers=servers(slapd, base_dn=f"ou=staff,{Slapd.BASE}"))
    directory.recovers()


def test_a_wrong_password_for_a_directory(directory):
    directory.fails("refused the login or password", password="wrong-Pa55")


def test_a_wrong_password_for_a_database(database):
    database.fails("refused the login or password", password="wrong-Pa55")


def test_an_untrusted_certificate_of_a_directory(directory):
    directory.fails("certificate is not trusted", ca_certificate=certificate()[0])


def test_an_untrusted_certificate_of_a_database(database, postgresql, tmp_path):
    (tmp_path / "other.crt").write_text(certificate()[0])
    options = f"sslmode=verify-full&sslrootcert={tmp_path}/other.crt"
    database.fails("certificate is not trusted", url=url(postgresql.port, options))


def test_a_directory_that_never_answers(directory, slapd):
    with silent_server() as port:
        directory.fails("did not answer in time", servers=servers(slapd, port=port), connect_timeout=1)


def test_a_database_that_never_answers(database):
    with silent_server() as port:
        database.fails("did not answer in time", url=url(port), connect_timeout=1)
