import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from django.core.management.base import CommandError

from collectorweb.errors import Explained
from findings.models import Pack


def save_pack(path: Path, write: Callable[[BinaryIO], Pack]) -> str:
    """The file appears only once the pack is whole. Gives what to print."""
    try:
        with tempfile.TemporaryFile(dir=path.parent) as made:
            pack = write(made)
            made.seek(0)
            with path.open("wb") as file:
                shutil.copyfileobj(made, file)
    except Explained as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(f"{path} was not written: {error.strerror}.") from None
    return f"Wrote {path}. The SHA-256 of its manifest is {pack.manifest_sha256}."
