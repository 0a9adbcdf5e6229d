"""Puts a staged file in its folder, whole or not at all."""

import os
import shutil
from pathlib import Path

from connections.files import FileError, Folder
from lines.models import Delivery
from lines.runs.errors import Undeliverable


def deliver_file(delivery: Delivery) -> None:
    name = delivery.details["name"]
    root = Path(delivery.details["folder"])
    try:
        # The data folder may have moved since the run, or be mounted elsewhere on this machine.
        if _is_upload_folder(root, delivery):
            root = delivery.run.line.uploads
            root.mkdir(parents=True, exist_ok=True)
        if not root.is_dir():
            raise FileError(f"The folder of {delivery.label} is not there. Create or mount it.")
        destination = Folder(root).resolve(name)
        destination.parent.mkdir(parents=True, exist_ok=True)
        _replace(destination, delivery)
    except FileError as error:
        raise Undeliverable(str(error)) from None
    except OSError as error:
        raise Undeliverable(f"{name} cannot be written: {error.strerror}.") from None


def _is_upload_folder(root: Path, delivery: Delivery) -> bool:
    return root.parts[-2:] == delivery.run.line.uploads.parts[-2:] and not delivery.details["connection"]


def _replace(destination: Path, delivery: Delivery) -> None:
    partial = destination.with_name(f".delivery-{delivery.pk}.part")
    partial.unlink(missing_ok=True)
    try:
        with delivery.staged.open("rb") as source, partial.open("xb") as file:
            if destination.is_file():
                shutil.copymode(destination, partial)
            shutil.copyfileobj(source, file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)
