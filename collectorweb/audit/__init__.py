"""The audit log: who did what to which thing, and when. It holds no secret, and no value of a record.

Call `record` where the deed is done, so that pages, the API and commands all pass through it. `middleware` notes each
download, and each accepted request that recorded nothing, by the `ROUTES` in its app's module `audited`.
"""

from collectorweb.audit.recording import HIDDEN, Secret, differences, record
from collectorweb.models.audit import AuditKind

__all__ = ["HIDDEN", "AuditKind", "Secret", "differences", "record"]
