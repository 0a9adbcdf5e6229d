from collectorweb.audit import AuditKind
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each

ROUTES = {
    **each("replay_start api:line_replays", RECORDS_ITSELF),
    **each("replay_follow replay_cancel api:replay_cancel", NOT_LOGGED),
}
COMMANDS = {"replay_line": Noted(AuditKind.OPERATION, "replayed the line", "{line}"), "explain_record": NOT_LOGGED}
