"""Which connections a line may use."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from collectorweb.declarations.wording import did_you_mean
from connections.errors import AccessError
from connections.models import Connection
from lines.models import Revision

_MENDING = "Ask an admin for it, or have an editor who may use it take that line over."


def granted_connection(identifier: str, author: User | None, called: Iterable[Revision] = ()) -> Connection:
    """Raises `AccessError` unless a line by this author may use it. None stands for the command line.

    The author of each `called` revision that names it must be allowed too, or changing a line that others call would
    lend their grants.
    """
    usable = Connection.usable_by(author)
    connection = Connection.find(identifier)
    if connection is None:
        hint = did_you_mean(identifier, usable.values_list("identifier", flat=True)) or " Ask an admin to create it."
        raise AccessError(f"There is no such connection.{hint}")
    if not usable.filter(pk=connection.pk).exists():
        raise AccessError(f"It is not granted to {author}, who published this line. {_MENDING}")
    for revision in called:
        named = {item.get("connection", "").lower() for item in revision.document["components"]}
        if identifier.lower() in named and not Connection.usable_by(revision.author).filter(pk=connection.pk).exists():
            raise AccessError(
                f'It is not granted to {revision.author}, who published the called line "{revision.line_id}". '
                f"{_MENDING}"
            )
    return connection
