"""What the audit log notes of the set-up as files. Each thing that an apply changes has its own entry too."""

from collectorweb.audit import AuditKind
from collectorweb.audit.routes import RECORDS_ITSELF, Noted, each

ROUTES = each("set_up_download api:set_up", Noted(AuditKind.EXPORT, "exported the set-up"))
COMMANDS = {"apply": RECORDS_ITSELF, "export_all": Noted(AuditKind.EXPORT, "exported the set-up to", "{folder}")}
