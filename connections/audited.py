"""What the audit log notes of the routes and commands of connections. Their changes pass through `audit.audited`."""

from collectorweb.audit import AuditKind
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each

ROUTES = {
    **each(
        "connections_import connection_new connector_new connector connector_delete connection_edit connection_grant "
        "connection_delete connection_transformations",
        RECORDS_ITSELF,
    ),
    **each("connection_test connection_preview", NOT_LOGGED),
    **each("connections_xml connections_settings", Noted(AuditKind.EXPORT, "exported connections", "")),
}
COMMANDS = {"import_connections": RECORDS_ITSELF}
