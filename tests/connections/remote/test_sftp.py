from contextlib import nullcontext

import pytest
from pydantic import ValidationError

from connections.errors import AccessError
from connections.files import FileError
from tests.connections.remote.servers import OpenSSH, SftpFolder
from tests.connections.remote.support import finding, store
from tests.connections.support import access


@pytest.mark.parametrize("kind", OpenSSH.KEY_TYPES)
def test_any_key_of_the_server_can_be_pinned_as_its_tools_print_it(sftp, sshd, kind):
    public = (sshd.folder / f"host-{kind}.pub").read_text()
    for text in (sshd.fingerprint(kind), public, f"[example.test]:22 {public}"):
        assert finding(sftp, host_key=text).good


@pytest.mark.parametrize("text", ["", "yes", "SHA256:short", "ssh-rsa AAAAB", f"SHA256:{'a' * 43} SHA256:{'b' * 43}"])
def test_a_host_key_is_required(text):
    with pytest.raises(ValidationError, match="host_key"):
        access("sftp", host="127.0.0.1", login="a", password="b", host_key=text)


def test_a_server_with_another_key_gets_no_login(sftp, sshd):
    found = finding(sftp, host_key=sshd.new_key("stranger", "-t", "ed25519")[1], login="unsent")
    assert (found.good, "does not have the pinned host key" in found.message) == (False, True)
    assert sshd.fingerprint().split()[1] in found.details
    assert "refused the login" in finding(sftp, login="sent").message
    log = (sshd.folder / "log").read_text()
    assert ("user unsent" in log, "user sent" in log) == (False, True)


def test_the_form_lists_the_keys_before_it_has_a_login(sshd, signed_in):
    asked = {"settings-host": "127.0.0.1", "settings-port": sshd.port, "choose": '["host_key"]'}
    page = signed_in("admin").post("/connections/new/sftp/", asked).text
    assert all(sshd.fingerprint(kind).split()[1] in page for kind in OpenSSH.KEY_TYPES)


@pytest.mark.parametrize("options", ["ed25519 -a 1", "ecdsa -m PKCS8", "rsa -b 2048 -m PEM"])
def test_signing_in_with_a_key(sftp, sshd, options):
    private, public = sshd.new_key(options.split()[0], "-t", *options.split(), passphrase="open up")
    given = {"password": "", "private_key": private.replace("\n", "\r\n"), "key_passphrase": "open up"}
    assert "refused the login with this private key" in finding(sftp, **given).message
    (sshd.folder / "keys").write_text(public)
    assert finding(sftp, **given).good
    for wrong in ({"key_passphrase": "wrong"}, {"key_passphrase": ""}, {"private_key": public}):
        assert "The private key cannot be opened" in finding(sftp, **given | wrong).message


def test_failures_name_their_cause(sftp):
    assert "refused the login with this password" in finding(sftp, password="wrong").message
    assert "The folder /gone cannot be opened" in finding(sftp, path="/gone").message
    assert finding(sftp, path="").good


def test_links_are_followed_only_inside_the_folder(sftp, tmp_path):
    sftp.put("in/a.csv", "id\n1\n")
    for name, to in {"latest.csv": "in/a.csv", "in/up": "../..", "out.csv": "../secret.csv", "new": "../new"}.items():
        (sftp.root / name).symlink_to(to)
    (tmp_path / "new").write_text("x")
    files = store(sftp)
    assert [file.fetch(tmp_path).path.read_text() for file in files.find("l*.csv")] == ["id\n1\n"]
    for name in ("out.csv", "in/up/secret.csv", "new", "new/x.csv"):
        for use in (files.find, files.remove, lambda name: files.put(name, tmp_path / "new", "t")):
            with pytest.raises(FileError, match="outside the folder"):
                use(name)
    with pytest.raises(FileError, match="outside the folder"):
        files.find("in/up/*")
    assert sorted(path.name for path in sftp.root.parent.iterdir()) == ["root", "secret.csv"]


def test_a_folder_that_cannot_be_listed_is_not_taken_for_an_empty_one(sftp):
    sftp.put("de/a.csv", "id\n1\n")
    sftp.put("fr/a.csv", "id\n2\n")
    (sftp.root / "fr").chmod(0)
    for pattern in ("*/*.csv", "*/a.csv"):
        with pytest.raises(AccessError, match="The login may not do that"):
            store(sftp).find(pattern)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("refused", "left"), [("posix-rename", b"new"), ("posix-rename,rename", b"old"), ("write", b"old")]
)
def test_a_server_that_refuses_a_step_of_writing(tmp_path, refused, left):
    (tmp_path / "new").write_text("new")
    with OpenSSH(f"-P {refused}") as server:
        folder = SftpFolder(server)
        folder.put("a.csv", "old")
        (folder.root / "a.csv").chmod(0o640)
        with pytest.raises(AccessError, match="cannot be written") if left == b"old" else nullcontext():
            store(folder).put("a.csv", tmp_path / "new", "t")
        assert (folder.files(), (folder.root / "a.csv").stat().st_mode & 0o777) == ({"a.csv": left}, 0o640)


def test_the_limit_of_a_listing(sftp, monkeypatch):
    monkeypatch.setattr("connections.drivers.remote.MAX_ENTRIES", 1)
    sftp.put("a.csv", "")
    sftp.put("b.csv", "")
    with pytest.raises(FileError, match="more than 1 entries"):
        store(sftp).find("*")
    assert len(store(sftp).find("a.csv")) == 1
