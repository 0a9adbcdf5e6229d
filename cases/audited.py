"""What the audit log notes of cases."""

from collectorweb.audit import AuditKind
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each

ROUTES = {
    **each("case case_new case_switch case_delete cases_import cases_from_starter api:cases", RECORDS_ITSELF),
    **each("cases_run case_from_debug case_from_record api:cases_test", NOT_LOGGED),
    "cases_export": Noted(AuditKind.EXPORT, "exported the cases of the line"),
}
COMMANDS = {**each("import_cases export_cases", RECORDS_ITSELF), "test_line": NOT_LOGGED}
