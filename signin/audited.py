"""What the audit log notes of this app."""

from collectorweb.audit import AuditKind
from collectorweb.audit.routes import NOT_LOGGED, Noted, each

ROUTES = each("audit_log api:audit_export", Noted(AuditKind.EXPORT, "exported the audit log"))
COMMANDS = {"verify_audit_log": NOT_LOGGED}
