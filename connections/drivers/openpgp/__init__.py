"""Decrypting OpenPGP files. A file is read only once all of it has been decrypted and found unaltered."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from connections.drivers.causes import advice_for, quoted
from connections.errors import AccessError
from connections.files import FileError, InputFile, PgpKey
from connections.formats.packed import unpacking_limit

_SUFFIXES = (".pgp", ".gpg", ".asc")
# A message starts with a session key's packet, after any marker: its tag, length and version (RFC 9580, 4.2 and 10.3).
_BINARY = re.compile(
    rb"(?:[\xa8\xca]\x03PGP)?(?:"
    rb"(?:\x84.|\x85..|\xc1(?:[\x00-\xbf]|[\xc0-\xdf].|\xff....))[\x03\x06]|(?:\x8c|\xc3).[\x04-\x06][\x01-\x4f])",
    re.DOTALL,
)
_ARMOURED = re.compile(rb"(?:\xef\xbb\xbf)?\s*-----BEGIN PGP MESSAGE-----")
_DAMAGED = "it is cut short or altered. Have it sent again."
_CAUSES = {
    "max-output": "it unpacks to more than {:,} MB, the limit for one of its size. Have it sent unpacked.",
    "no space left": "the disk of the data folder is full. Make room.",
    "multiple plaintexts": "it holds several messages. Have each sent as a file of its own.",
    "no secret key|bad session key": "it was not encrypted for the connection's key or passphrase, or is altered.",
    "not integrity protected": "it has no integrity check, so a change would go unseen. Have the sender turn that on.",
}


def decrypted(file: InputFile, pgp: PgpKey, scratch: Path) -> InputFile:
    """The file itself if it is not encrypted, and otherwise a plain copy in `scratch`, which the caller clears."""
    with file.open() as opened:
        start = opened.read(256)
    has_key = bool(pgp.key or pgp.passphrase)
    if not (_BINARY.match(start) or _ARMOURED.match(start)):
        if has_key and file.name.lower().endswith(_SUFFIXES):
            raise FileError(f"{file.name} cannot be decrypted: it is not encrypted with OpenPGP, or {_DAMAGED}")
        return file
    if not has_key:
        raise FileError(f"{file.name} is encrypted with OpenPGP. Read it through a connection that has its key.")
    plain = scratch / hashlib.sha256(repr((file, pgp.key, pgp.passphrase)).encode()).hexdigest()
    if not plain.exists():
        _decrypt(file, pgp, plain)
    status = plain.stat()
    return InputFile(file.name, plain, status.st_size, status.st_mtime_ns)


def key_report(pgp: PgpKey) -> str:
    """For a test of the connection: a sentence with a leading space, or nothing if there is no key."""
    return f" The OpenPGP key {_ask(pgp)['fingerprints']} is ready to decrypt." if pgp.key else ""


def _decrypt(file: InputFile, pgp: PgpKey, plain: Path) -> None:
    partial, limit = plain.with_suffix(".part"), max(unpacking_limit(file.size), file.size)
    said = _ask(pgp, source=str(file.path), target=str(partial), limit=limit).get("failure")
    file.check_unchanged()
    if said is None:
        partial.replace(plain)
        return
    cause = advice_for(said, _CAUSES) or _DAMAGED
    raise FileError(f"{file.name} cannot be decrypted: {cause.format(limit >> 20)} (Details: {quoted(said, '')})")


def _ask(pgp: PgpKey, **task: object) -> dict[str, str]:
    if not shutil.which("gpg"):
        raise AccessError("Decrypting needs GnuPG. Install gpg and gpg-agent for the server and every worker.")
    done = subprocess.run(
        [sys.executable, "-I", "-S", str(Path(__file__).with_name("process.py"))],
        input=json.dumps({"key": pgp.key, "passphrase": pgp.passphrase, **task}).encode(),
        capture_output=True,
        check=False,
        start_new_session=True,
    )
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise AccessError("The process that decrypts ended without an answer. Try again.", last_words)
    answer: dict[str, str] = json.loads(done.stdout)
    if "bad_key" in answer:
        raise AccessError(
            "Its OpenPGP key cannot be used. Check the passphrase, and that this is the whole private key, not the "
            "public one.",
            quoted(answer["bad_key"], pgp.passphrase),
        )
    return answer
