"""What an app's module `audited` says of its routes, in a dictionary `ROUTES` by their names."""

from dataclasses import dataclass

from collectorweb.models.audit import AuditKind


@dataclass(frozen=True)
class Noted:
    """The entry for a request that was accepted, or that gave a download."""

    kind: AuditKind
    action: str


RECORDS_ITSELF = "records itself"
"""The code behind the route calls `record` whenever it changes something."""
NOT_LOGGED = "not logged"
"""It takes a POST, but only asks a question or works on a draft."""
