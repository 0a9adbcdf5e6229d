"""A read from a real server that ends early fails the run, reports nobody as deleted, and leaves the base alone."""

from contextlib import contextmanager

import pytest

from lines.models import BaseSnapshot, Commit
from tests.connections.support import chain, ldap_settings, people, run, source, stored, target
from tests.servers import PASSWORD, Slapd, certificate, relay, silent_server

pytestmark = pytest.mark.usefixtures("installed")

ENTRIES, ROWS = 300, 45_000


@pytest.fixture(scope="module")
def slapd():
    with Slapd(people(ENTRIES)) as server:
        yield server


class Watch:
    """A line with a base and no brake, which would write every deletion to a file."""

    def __init__(self, package, settings, key, folder):
        self._settings = settings
        self._leavers = folder / "leavers.csv"
        self._connection = stored("C", package, **settings)
        stored("Out", "csv", path=str(folder))
        diff = {"type": "data_filter", "unique": [key], "hold": False, "stop_when_empty": False}
        self._line = chain(source("C_people"), diff, target("Out_leavers", keys=[key]), carries="deleted")
        self.count = run(self._line).summary()["changes"]["c2"]["new"]
        self._base = BaseSnapshot.objects.get().snapshot

    def fails(self, cause, **settings):
        failed = self._run(settings)
        assert failed.status == "failed"
        assert cause in failed.error
        assert "Pa55" not in failed.error + failed.log_file.read_text()
        assert (failed.summary()["changes"], failed.deliveries.count(), self._leavers.exists()) == ({}, 0, False)
        assert (BaseSnapshot.objects.get().snapshot, Commit.objects.count()) == (self._base, 1)
        return failed

    def recovers(self):
        counts = self._run({}).summary()["changes"]["c2"]
        assert counts == {"new": 0, "changed": 0, "deleted": 0, "unchanged": self.count}

    def _run(self, settings):
        self._connection.put_settings(self._settings | settings)
        self._connection.save()
        return run(self._line)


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
