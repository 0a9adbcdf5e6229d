"""Puts a staged file in its folder, whole or not at all, or removes an old one."""

import shutil
import zipfile
from pathlib import Path
from tempfile import NamedTemporaryFile

from connections.errors import AccessError
from connections.files import FileError, FileStore, Folder
from lines.models import Delivery
from lines.runs.errors import Undeliverable
from lines.runs.grants import granted_connection


def deliver_file(delivery: Delivery) -> None:
    name, removes = delivery.details["name"], delivery.details.get("remove", False)
    try:
        if "names" in delivery.details:
            _deliver_each(delivery)
        elif removes:
            _folder(delivery).remove(name)
        else:
            _folder(delivery).put(name, delivery.staged, f"delivery-{delivery.pk}")
    except AccessError as error:
        raise Undeliverable(f'The connection "{delivery.details["connection"]}": {error}') from None
    except FileError as error:
        raise Undeliverable(str(error)) from None
    except OSError as error:
        raise Undeliverable(f"{name} cannot be {'removed' if removes else 'written'}: {error.strerror}.") from None


def _deliver_each(delivery: Delivery) -> None:
    """The files of a target that writes one for each value. Each is whole, but they arrive one after another."""
    folder, names, when_empty = _folder(delivery), delivery.details["names"], delivery.details["when_empty"]
    gone = [] if when_empty == "nothing" else sorted(_written_before(delivery) - set(names))
    with folder.session(), zipfile.ZipFile(delivery.staged) as archive:

        def put(name: str, member: int) -> None:
            with NamedTemporaryFile(dir=delivery.staged.parent) as copy, archive.open(str(member)) as content:
                shutil.copyfileobj(content, copy)
                copy.flush()
                folder.put(name, Path(copy.name), f"delivery-{delivery.pk}")

        # These come first, as Sales.csv and sales.csv may be one file.
        for name in gone:
            if when_empty == "remove":
                folder.remove(name)
            elif folder.file(name):
                put(name, len(names))
        for member, name in enumerate(names):
            put(name, member)


def _written_before(delivery: Delivery) -> set[str]:
    """Only files that this very target has written are touched, whatever else fits its path."""
    run, names = delivery.run, set[str]()
    earlier = Delivery.objects.filter(
        run__line_id=run.line_id,
        run__scope=run.scope,
        component=delivery.component,
        kind=delivery.kind,
        commit_id__lt=delivery.commit_id,
        attempts__gt=0,
    )
    for other in earlier.order_by("-commit_id").iterator():
        details = other.details
        if "names" in details and all(details[key] == delivery.details[key] for key in ("connection", "name")):
            names.update(details["names"])
            if other.status == Delivery.Status.DELIVERED and details["when_empty"] == "remove":
                break
    return names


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
