"""Which connections a line may use."""

from django.contrib.auth.models import User

from collectorweb.declarations.wording import did_you_mean
from connections.errors import AccessError
from connections.models import Connection


def granted_connection(identifier: str, author: User | None) -> Connection:
    """Raises `AccessError` unless a line by this author may use it. None stands for the command line."""
    usable = Connection.usable_by(author)
    connection = Connection.find(identifier)
    if connection is None:
        hint = did_you_mean(identifier, usable.values_list("identifier", flat=True)) or " Ask an admin to create it."
        raise AccessError(f"There is no such connection.{hint}")
    if not usable.filter(pk=connection.pk).exists():
        raise AccessError(f"It is not granted to {author}, who wrote this line. Ask an admin for it.")
    return connection
