"""Writes contents in threads of their own, while the run goes on."""

import errno
import hashlib
import shutil
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from connections.files import InputFile
from replays.kept.contents import FRAME_BYTES, ContentFile, ContentWriter

_MOST_WAITING = 4
"""Frames that wait to be written hold their records in memory."""
_BYTES_LEFT_FREE = 256 << 20
"""For the run's own tables, and the database."""


class Recorder:
    """A fault in writing never reaches the run: it is noted in `fault`, and all that was written is removed."""

    def __init__(self, folder: Path) -> None:
        self.written: dict[str, ContentFile] = {}
        """By their digests. It is complete after `finish`."""
        self.fault: Exception | None = None
        self._folder = folder
        self._stopped = False
        self._file_thread, self._frame_thread = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._waiting: deque[Future[None]] = deque()
        self._writers: dict[ContentFile, ContentWriter] = {}
        self._recordings: dict[Recording, None] = {}

    def copy(self, file: InputFile, digest: str) -> None:
        def write() -> None:
            content = self._begin()
            with file.open() as opened:
                while not self._stopped and (block := opened.read(FRAME_BYTES)):
                    self._write(content, block)
            file.check_unchanged()
            self._end(content, digest)
            if self.written[digest] is content:
                content.put_on_the_disk()  # So the run need not wait for that at its end.

        self._file_thread.submit(self._guarded, write)

    def recording(self) -> "Recording":
        self._recordings[started := Recording(self)] = None
        return started

    def finish(self) -> None:
        for recording in list(self._recordings):
            recording.close()
        self._file_thread.shutdown()
        self._frame_thread.shutdown()

    def stop(self) -> None:
        """Writes no more, and removes what is not finished or still in `written`."""
        self._stopped = True
        self.finish()
        self._remove_files()

    def _remove_files(self) -> None:
        for writer in list(self._writers.values()):
            with suppress(OSError):
                writer.abandon()
        for content in [*list(self._writers), *list(self.written.values())]:
            with suppress(OSError):
                content.path.unlink()

    def _in_turn(self, job: Callable[[], None]) -> None:
        while len(self._waiting) >= _MOST_WAITING:
            self._waiting.popleft().result()
        self._waiting.append(self._frame_thread.submit(self._guarded, job))

    def _guarded(self, job: Callable[[], None]) -> None:
        try:
            if not (self._stopped or self.fault):
                job()
        except Exception as error:
            self.fault = self.fault or error
            self._remove_files()  # The run may need the room.

    def _begin(self) -> ContentFile:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        content = ContentFile.new_in(self._folder)
        self._writers[content] = ContentWriter(content)
        return content

    def _write(self, content: ContentFile, frame: bytes | pa.Buffer) -> None:
        if shutil.disk_usage(self._folder).free < _BYTES_LEFT_FREE:
            raise OSError(errno.ENOSPC, "The disk of the data folder is nearly full. Make room.")
        self._writers[content].write(frame)

    def _end(self, content: ContentFile, digest: str) -> None:
        self._writers[content].finish()
        del self._writers[content]
        if self.written.setdefault(digest, content) is not content:
            content.path.unlink()


class Recording:
    """One content of frames."""

    def __init__(self, recorder: Recorder) -> None:
        self.digest = ""
        """Known once the recorder has finished. It stays empty if there was no frame."""
        self._recorder = recorder
        self._hash = hashlib.sha256(b"frames")
        self._content: ContentFile | None = None

    def add(self, make: Callable[[], pa.Buffer]) -> None:
        """The frame is made in the recorder's thread too."""

        def write() -> None:
            self._content = self._content or self._recorder._begin()
            self._hash.update(frame := make())
            self._recorder._write(self._content, frame)

        self._recorder._in_turn(write)

    def close(self) -> None:
        def end() -> None:
            if self._content:
                self.digest = self._hash.hexdigest()
                self._recorder._end(self._content, self.digest)

        if self in self._recorder._recordings:
            del self._recorder._recordings[self]
            self._recorder._in_turn(end)
