"""Puts a staged file in its folder, whole or not at all, or removes an old one."""

from pathlib import Path

from connections.errors import AccessError
from connections.files import FileError, FileStore, Folder
from lines.models import Delivery
from lines.runs.errors import Undeliverable
from lines.runs.grants import granted_connection


def deliver_file(delivery: Delivery) -> None:
    name, removes = delivery.details["name"], delivery.details.get("remove", False)
    try:
        if removes:
            _folder(delivery).remove(name)
        else:
            _folder(delivery).put(name, delivery.staged, f"delivery-{delivery.pk}")
    except AccessError as error:
        raise Undeliverable(f'The connection "{delivery.details["connection"]}": {error}') from None
    except FileError as error:
        raise Undeliverable(str(error)) from None
    except OSError as error:
        raise Undeliverable(f"{name} cannot be {'removed' if removes else 'written'}: {error.strerror}.") from None


def _folder(delivery: Delivery) -> FileStore:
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
