"""What was read from a server is replayed without it."""

import gzip
import shutil

import pytest

from tests.connections.remote.conftest import sftp, sshd  # noqa: F401
from tests.connections.remote.support import connect, reading, writing
from tests.connections.remote.test_openpgp import gpg  # noqa: F401
from tests.connections.support import chain, source, stored
from tests.connections.web.test_scim import add_user
from tests.replays.support import MONDAY
from tests.web_servers import Scim, WebServer

pytestmark = pytest.mark.slow


def test_an_encrypted_file_on_a_server_needs_neither_the_server_nor_the_key(stage, sftp, gpg):  # noqa: F811
    def line(path="in/hr-*.gpg", **settings):
        return chain(reading(path, files="newest", file_attribute="file", **settings), writing("out.csv"))

    sftp.put("in/hr-1.csv.gz.gpg", gpg.encrypt(gzip.compress(MONDAY.encode())))
    connect(sftp, pgp_key=gpg.ours.key)
    run = stage.run(line())
    shutil.rmtree(sftp.root)
    connect(sftp)
    assert stage.replay(run).verdict == stage.replay(run, line("in/hr-1.csv.gz.gpg")).verdict == "same"
    assert {part.missed for part in stage.replay(run, line(skip=1)).parts} == {1}
    assert not sftp.root.exists()


def test_a_scim_application_is_not_asked_again(stage):
    def line(**settings):
        return chain(source("App_users", **settings), {"type": "data_filter", "unique": ["userName"]})

    with WebServer(scim := Scim(most=2)) as server:
        for name in ("ada", "bob", "cy"):
            add_user(scim, name)
        stored("App", "scim", **server.settings("/v2"))
        run = stage.run(line())
        server.asked.clear()
        assert (run.records, stage.replay(run).verdict) == (3, "same")
        fewer = stage.replay(run, line(query="FROM dataset WHERE emails_value[1] <> 'bob@example.com'"))
        assert ({part.missed for part in fewer.parts}, server.asked) == ({1}, [])
