"""What the audit log notes of teams."""

from collectorweb.audit.routes import RECORDS_ITSELF, each

ROUTES = {
    **each("team_new team_edit team_remove team_member team_take_out team_grant team_move", RECORDS_ITSELF),
    **each("api:teams api:team api:team_member api:team_move", RECORDS_ITSELF),
    **each("sensitive sensitive_unmark sensitive_right", RECORDS_ITSELF),
    **each("api:sensitive_attributes api:sensitive_attribute api:sensitive_holder", RECORDS_ITSELF),
}
