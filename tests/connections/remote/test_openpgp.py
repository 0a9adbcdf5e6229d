import hashlib
import io
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest

from connections.drivers.openpgp import decrypted
from connections.files import FileError, InputFile, PgpKey
from tests.connections.remote.support import connect, ids, reading
from tests.connections.support import access, chain, run, stored
from tests.programs import program

pytestmark = pytest.mark.slow

PLAIN = b"id\n" + b"".join(b"%d\n" % number for number in range(5_000))


class GnuPG:
    def __init__(self, home):
        self._command = [program("gpg", package="gpg gpg-agent"), "--homedir", home, "--batch", "--quiet"]
        self._command += ["--pinentry-mode", "loopback", "--trust-model", "always", "--s2k-count", "65536"]

    def __call__(self, *arguments, given=b"", passphrase=""):
        command = [*self._command, "--passphrase", passphrase, *arguments]
        return subprocess.run(command, input=given, capture_output=True, check=True).stdout

    def key(self, name, passphrase=""):
        return self("--armor", "--export-secret-keys", name, passphrase=passphrase).decode()

    def encrypt(self, content, *options, to="ours"):
        return self("--encrypt", "--recipient", to, *options, given=content)


@pytest.fixture(scope="module")
def gpg():
    # The agent's socket needs a short path.
    with tempfile.TemporaryDirectory() as home:
        Path(home, "gpg-agent.conf").write_text("s2k-count 65536\n")
        made = GnuPG(home)
        try:
            made("--quick-generate-key", "ours", "future-default", "default", "never")
            made("--quick-generate-key", "locked", "default", "default", "never", passphrase="open up")
            made.ours = PgpKey(made.key("ours"))
            yield made
        finally:
            subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=True)


@pytest.fixture
def opened(tmp_path):
    def opened(message, pgp, name="in.csv.gpg"):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        (folder / name).write_bytes(message)
        return decrypted(InputFile.at(folder / name), pgp, folder).path.read_bytes()

    return opened


@pytest.mark.parametrize(
    "options", ["", "--armor", "--sign -u ours", "-z 0", "--compress-algo bzip2", "-r locked", "--throw-keyids"]
)
def test_messages_as_people_send_them(gpg, opened, options):
    assert opened(gpg.encrypt(PLAIN, *options.split()), gpg.ours, "in.csv") == PLAIN


def test_a_locked_key_and_a_passphrase_alone(gpg, opened):
    key = gpg.key("locked", "open up").replace("\n", "\r\n")
    assert opened(gpg.encrypt(PLAIN, to="locked"), PgpKey(key, "open up")) == PLAIN
    assert opened(gpg("--symmetric", given=PLAIN, passphrase="shared"), PgpKey("", "shared")) == PLAIN


def test_a_key_that_has_expired_or_got_a_new_subkey_still_decrypts(gpg, opened):
    then = ["--faked-system-time", "20200101T000000"]
    gpg(*then, "--quick-generate-key", "aged", "future-default", "default", "1y")
    old = gpg.encrypt(PLAIN, "--faked-system-time", "20200102T000000", to="aged")
    assert opened(old, PgpKey(gpg.key("aged"))) == PLAIN
    gpg(*then, "--quick-generate-key", "rolled", "future-default", "default", "never")
    old = gpg.encrypt(PLAIN, to="rolled")
    fingerprint = gpg("--with-colons", "--list-keys", "rolled").decode().split("fpr:::::::::")[1][:40]
    gpg("--quick-add-key", fingerprint, "cv25519", "encr")
    key = PgpKey(gpg.key("rolled"))
    assert opened(old, key) == opened(gpg.encrypt(PLAIN, to="rolled"), key) == PLAIN


@pytest.mark.parametrize("options", ["-z 0", "-z 6", "--armor"])
def test_a_cut_or_altered_message_is_refused(gpg, opened, options):
    message = gpg.encrypt(PLAIN, *options.split())
    end = len(message) - 40 if "armor" in options else len(message)
    broken = [message[:size] for size in (0, 1, 50, 96, end // 2, end - 22, end - 1)]
    broken += [message[:at] + bytes([message[at] ^ 1]) + message[at + 1 :] for at in (60, end // 2, end - 3)]
    for content in [*broken, message * 2]:
        with pytest.raises(FileError, match=r"cannot be decrypted"):
            opened(content, gpg.ours)


def test_other_refusals(gpg, opened, monkeypatch):
    for message, key, cause in [
        (gpg.encrypt(PLAIN, to="locked"), gpg.ours, "not encrypted for the connection's key"),
        (gpg.encrypt(PLAIN), PgpKey(), "Read it through a connection that has its key"),
        (gpg.encrypt(PLAIN, "--rfc2440", "--cipher-algo", "3DES"), gpg.ours, "no integrity check"),
        (PLAIN, gpg.ours, "not encrypted with OpenPGP"),
        (gpg("--store", given=PLAIN), gpg.ours, "not encrypted with OpenPGP"),
    ]:
        with pytest.raises(FileError, match=cause):
            opened(message, key)
    monkeypatch.setattr("connections.formats.packed.ALWAYS_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(FileError, match="unpacks to more than 1 MB"):
        opened(gpg.encrypt(bytes(2 << 20)), gpg.ours)


def test_the_key_is_tried_with_the_connection(gpg, tmp_path):
    def tried(key, passphrase=""):
        [finding] = access("folder", path=str(tmp_path), pgp_key=key, pgp_passphrase=passphrase).test()
        return finding.good, "ready to decrypt" in finding.message, "key cannot be used" in finding.message

    locked = gpg.key("locked", "open up")
    assert tried(locked, "open up") == (True, True, False)
    for wrong in [(locked,), (locked, "wrong"), ("text",), (gpg("--armor", "--export", "ours").decode(),)]:
        assert tried(*wrong) == (False, False, True)


def test_a_line_reads_from_a_folder(gpg, installed, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packing:
        packing.writestr("in.csv", "id\nzipped\n")
    (tmp_path / "in.zip.pgp").write_bytes(gpg.encrypt(archive.getvalue()))
    (tmp_path / "in.csv").write_text("id\nplain\n")
    assert "PRIVATE" not in str(stored("R", "folder", path=str(tmp_path), pgp_key=gpg.ours.key).settings)
    assert ids(run(chain(reading("in.*", files="all")))) == ["plain", "zipped"]


def test_a_line_reads_from_a_server_and_a_cut_message_deletes_nobody(gpg, installed, remote):
    message = gpg.encrypt(PLAIN, "-z", "0")
    remote.put("in.csv.gpg", message)
    connect(remote, pgp_key=gpg.ours.key)
    line = chain(reading("in.csv.gpg"), {"type": "data_filter", "unique": ["id"], "hold": False})
    done = run(line)
    assert done.summary()["changes"]["c2"]["new"] == 5_000
    assert done.inputs == [{"name": "in.csv.gpg", "size": len(message), "sha256": hashlib.sha256(message).hexdigest()}]
    remote.put("in.csv.gpg", message[:-1000])
    failed = run(line)
    assert (failed.status, failed.summary()["changes"], "cut short or altered" in failed.error) == ("failed", {}, True)
