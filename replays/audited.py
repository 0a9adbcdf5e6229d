from collectorweb.audit import AuditKind
from collectorweb.audit.routes import Noted

ROUTES = {}
COMMANDS = {"replay_line": Noted(AuditKind.OPERATION, "replayed the line", "{line}")}
