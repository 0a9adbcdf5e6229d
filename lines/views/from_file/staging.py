"""An upload that waits for its line. The sweep of the data folder removes one that was left for a day."""

import shutil
import uuid
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from django.contrib.auth.models import User

from collectorweb.errors import Refused
from lines.models import Line
from lines.models.stored import in_home
from lines.runs.uploads import require_safe_name, store_upload, write_limited
from lines.views.from_file.first_look import suffix

GONE = "That upload is no longer here. It became a line, or was left for more than a day."


def stage(user: User, name: str, chunks: Iterable[bytes]) -> uuid.UUID:
    """Gives the token by which this person finds the file again."""
    require_safe_name(name)
    token = uuid.uuid4()
    folder = _folder(user, token)
    try:
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(mode=0o700)
        write_limited(folder / name, name, chunks)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise Refused(f"{name} could not be stored: {error.strerror}.") from None
    return token


def staged(user: User, token: uuid.UUID) -> Path | None:
    return next(_folder(user, token).glob("*"), None)


def name_in_line(path: Path, line_id: str) -> str:
    return line_id + suffix(path.name)


def hand_over(path: Path, line: Line) -> str:
    """Moves a staged file among the line's own, and gives its name there. Raises `Refused`."""
    with path.open("rb") as file:
        name = store_upload(line, name_in_line(path, line.id), iter(partial(file.read, 1 << 20), b"")).name
    discard(path)
    return name


def discard(path: Path) -> None:
    shutil.rmtree(path.parent, ignore_errors=True)


def _folder(user: User, token: uuid.UUID) -> Path:
    return in_home(f"spill/upload-{user.pk}-{token.hex}")
