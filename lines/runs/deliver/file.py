"""Puts a staged file in its folder, whole or not at all, or removes an old one."""

import os
import shutil
from pathlib import Path

from connections.errors import AccessError
from connections.files import FileError, Folder
from lines.models import Delivery
from lines.runs.errors import Undeliverable
from lines.runs.grants import granted_connection


def deliver_file(delivery: Delivery) -> None:
    name, removes = delivery.details["name"], delivery.details.get("remove", False)
    try:
        destination = _folder(delivery).resolve(name)
        if removes:
            destination.unlink(missing_ok=True)
        else:
            destination.parent.mkdir(parents=True, exist_ok=True)
            _replace(destination, delivery)
    except AccessError as error:
        raise Undeliverable(f'The connection "{delivery.details["connection"]}": {error}') from None
    except FileError as error:
        raise Undeliverable(str(error)) from None
    except OSError as error:
        raise Undeliverable(f"{name} cannot be {'removed' if removes else 'written'}: {error.strerror}.") from None


def _folder(delivery: Delivery) -> Folder:
    """Uses the connection as it is now, so that an admin can mend it and retry."""
    if connection := delivery.details["connection"]:
        return granted_connection(connection, None).access().folder(writing=True)
    root, uploads = Path(delivery.details["folder"]), delivery.run.line.uploads
    # The data folder may have moved since the run, or be mounted elsewhere on this machine.
    if root.parts[-2:] == uploads.parts[-2:]:
        root = uploads
        root.mkdir(parents=True, exist_ok=True)
    if not root.is_dir():
        raise FileError(f"The folder of {delivery.label} is not there. Create or mount it.")
    return Folder(root)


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
