"""What an app's module `audited` says of its routes and commands, in dictionaries `ROUTES` and `COMMANDS` by name.

A route's name may have a method before it, as in "PUT api:file", or "DOWNLOAD" for when it gives a file. A route
without a name goes by its view's dotted path.
"""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from django.conf import settings

from collectorweb.models.audit import AuditKind


@dataclass(frozen=True)
class Noted:
    """The entry for a request that was accepted or gave a download, or for a command that ended well."""

    kind: AuditKind
    action: str
    subject: str | None = None
    """With the address's arguments, or the command's, in braces. The default is all those of the address."""

    def subject_from(self, arguments: Mapping[str, object]) -> str:
        if self.subject is None:
            return ", ".join(map(str, arguments.values()))
        return self.subject.format_map(arguments)


RECORDS_ITSELF = "records itself"
"""The code behind it calls `record` whenever it changes something, or changes only rows that are watched."""
NOT_LOGGED = "not logged"
"""It only asks a question, or works on a draft."""
KEEPS_RUNNING = "keeps running"
"""A command that serves others. What happens in it is not the deed of whoever started it."""

Declared = Noted | str


def each(names: str, declared: Declared) -> dict[str, Declared]:
    """The same for several names, which spaces separate."""
    return dict.fromkeys(names.split(), declared)


@cache
def declared(what: Literal["ROUTES", "COMMANDS"]) -> dict[str, Declared]:
    modules = (sys.modules.get(f"{app}.audited") for app in ["collectorweb", *settings.PRODUCT_APPS])
    return {name: entry for module in modules for name, entry in getattr(module, what, {}).items()}
