"""Files that leave the installation, encrypted with a passphrase: backups and exported lines.

Such a file is `MARK`, a salt, and the content as a Cobblestone-256 stream (C2SP's chunked encryption), whose key
Argon2id derives from the passphrase. Neither direction holds more than a block in memory.
"""

import io
import secrets
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from collectorweb.errors import Refused

MARK = b"Collectorweb encrypted file, format 1\n"
MIN_CHARACTERS = 10
_SALT_BYTES = 16
_COMMITMENT_BYTES = 56
"""The start of a Cobblestone stream, which shows whether the key is right."""
_BLOCK_BYTES = 1 << 20


class PassphraseNeeded(Refused):
    """A file is encrypted, and no passphrase or a wrong one was given."""


def require_long_enough(passphrase: str) -> None:
    if len(passphrase) < MIN_CHARACTERS:
        raise Refused(f"A passphrase needs at least {MIN_CHARACTERS} characters. Several words are best.")


@contextmanager
def encrypting(file: IO[bytes], passphrase: str) -> Iterator[IO[bytes]]:
    """What to write to, which is `file` itself without a passphrase. After an error, the result never opens."""
    if not passphrase:
        yield file
        return
    require_long_enough(passphrase)
    salt = secrets.token_bytes(_SALT_BYTES)
    encryptor = Cobblestone256Encryptor(_key(passphrase, salt), MARK)
    file.write(MARK + salt)
    yield cast(IO[bytes], _Encrypting(file, encryptor))
    file.write(encryptor.finalize())


@contextmanager
def decrypted(file: IO[bytes], passphrase: str, folder: Path) -> Iterator[IO[bytes]]:
    """The content, once all of it has proved whole, in a file without a name. A plain file is given as it is."""
    file.seek(0)
    if file.read(len(MARK)) != MARK:
        file.seek(0)
        yield file
        return
    if not passphrase:
        raise PassphraseNeeded("This file is encrypted. Give the passphrase that it was made with.")
    damaged = Refused("This file is damaged or cut short. The passphrase is not at fault. Try another copy.")
    salt, commitment = file.read(_SALT_BYTES), file.read(_COMMITMENT_BYTES)
    if len(commitment) < _COMMITMENT_BYTES:
        raise damaged
    decryptor = Cobblestone256Decryptor(_key(passphrase, salt), MARK)
    try:
        decryptor.update(commitment)
    except InvalidTag:
        raise PassphraseNeeded("This passphrase does not open the file.") from None
    with tempfile.TemporaryFile(dir=folder) as plain:
        try:
            while block := file.read(_BLOCK_BYTES):
                plain.write(decryptor.update(block))
            plain.write(decryptor.finalize())
        except InvalidTag:
            raise damaged from None
        plain.seek(0)
        yield plain


def _key(passphrase: str, salt: bytes) -> bytes:
    # Keyboards and terminals differ in how they compose an accented letter.
    typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
    return Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=64 * 1024).derive(typed)


class _Encrypting(io.RawIOBase):
    def __init__(self, file: IO[bytes], encryptor: Cobblestone256Encryptor) -> None:
        self._file = file
        self._encryptor = encryptor

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._file.write(self._encryptor.update(data))
        return len(data)
