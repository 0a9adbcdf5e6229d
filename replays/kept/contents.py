"""The files in which inputs are kept: frames of bytes, each packed with Zstandard, in one Cobblestone-256 stream.

The stream is authenticated to its end, so a file that was altered or cut short never passes for a shorter input.
"""

import os
import secrets
import struct
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag

SUFFIX = ".kept"
FRAME_BYTES = 4 << 20
"""How much of a file goes into one frame."""
_PURPOSE = b"Collectorweb kept input, format 1"
_SIZES = struct.Struct("<QQ")
"""Stands before each frame: its size as it is stored, and unpacked."""


class DamagedContent(Exception):
    """Its message completes "Its kept copy …"."""


@dataclass(frozen=True)
class ContentFile:
    path: Path
    key: bytes = field(repr=False)

    @classmethod
    def new_in(cls, folder: Path) -> "ContentFile":
        return cls(folder / f"{uuid.uuid4().hex}{SUFFIX}", secrets.token_bytes(32))

    def frames(self) -> Iterator[pa.Buffer]:
        codec, waiting = pa.Codec("zstd"), bytearray()
        for block in self._decrypted():
            waiting += block
            while len(waiting) >= _SIZES.size:
                packed, size = _SIZES.unpack_from(waiting)
                if len(waiting) < (end := _SIZES.size + packed):
                    break
                yield codec.decompress(waiting[_SIZES.size : end], size)
                del waiting[:end]

    def put_on_the_disk(self) -> None:
        for path in (self.path, self.path.parent):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _decrypted(self) -> Iterator[bytes]:
        decryptor = Cobblestone256Decryptor(self.key, _PURPOSE)
        try:
            with self.path.open("rb") as file:
                while block := file.read(1 << 20):
                    yield decryptor.update(block)
            yield decryptor.finalize()
        except FileNotFoundError:
            raise DamagedContent("is missing from the data folder") from None
        except (InvalidTag, OSError):
            raise DamagedContent("is damaged") from None


class ContentWriter:
    def __init__(self, content: ContentFile) -> None:
        self._codec = pa.Codec("zstd", compression_level=-1)  # Level 1 saves a sixth, and takes a third longer.
        self._encryptor = Cobblestone256Encryptor(content.key, _PURPOSE)
        self._file = content.path.open("xb")

    def write(self, frame: bytes | pa.Buffer) -> None:
        packed = self._codec.compress(frame, asbytes=True)
        self._file.write(self._encryptor.update(_SIZES.pack(len(packed), len(frame))))
        self._file.write(self._encryptor.update(packed))

    def finish(self) -> None:
        with self._file:
            self._file.write(self._encryptor.finalize())

    def abandon(self) -> None:
        self._file.close()
