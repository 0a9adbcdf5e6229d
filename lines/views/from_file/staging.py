"""An upload that waits for its line. The sweep of the data folder removes one that was left for a day."""

import codecs
import re
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from django.contrib.auth.models import User

from collectorweb.errors import Refused
from lines.components.document import Data
from lines.models.stored import in_home
from lines.runs.uploads import require_safe_name, write_limited

LIKELIEST_OTHER_ENCODING = "cp1252"
_TYPES = {
    ".xlsx": "excel_source",
    ".xlsm": "excel_source",
    ".xls": "excel_source",
    ".ldif": "ldif_source",
    ".ldf": "ldif_source",
    ".xml": "xml_source",
    ".json": "json_source",
    ".jsonl": "json_source",
    ".ndjson": "json_source",
}
_LOOK_BYTES = 16 << 20
_TRAILING_DATE = re.compile(r"[-_ .]*(?:\d{4}[-_.]?\d\d[-_.]?\d\d|\d\d[-_.]\d\d[-_.]\d{4})[-_T\d]*$")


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


def first_guess(path: Path) -> Data:
    """How to read a file, by its name and its first bytes."""
    with path.open("rb") as file:
        start = file.read(_LOOK_BYTES)
    kind = _TYPES.get(path.suffix.lower(), "csv_source")
    return {"type": kind} if kind in ("excel_source", "xml_source") else {"type": kind, "encoding": _encoding(start)}


def line_name(path: Path) -> str:
    """Tomorrow's export will have another date in its name."""
    return _TRAILING_DATE.sub("", path.stem) or path.stem


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return LIKELIEST_OTHER_ENCODING
    return "utf-8"


def _folder(user: User, token: uuid.UUID) -> Path:
    return in_home(f"spill/upload-{user.pk}-{token.hex}")
