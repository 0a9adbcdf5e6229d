"""What the audit log notes of reviews. Their functions record most of it themselves."""

from collectorweb.audit import AuditKind
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each

ROUTES = {
    **each(
        "campaign_new campaign_edit campaign_start campaign_delete campaign_pause campaign_resume round_due "
        "round_close round_reassign round_send round_withdraw review_link review_question review_pass review_take_back "
        "api:campaigns api:campaign api:campaign_document api:rounds api:round api:round_close api:round_reassign "
        "api:round_links",
        RECORDS_ITSELF,
    ),
    **each(
        "round_pack api:round_pack",
        Noted(AuditKind.EXPORT, "exported the evidence of the campaign", "{pk}, round {number}"),
    ),
    "review_leave": NOT_LOGGED,
}
COMMANDS = {
    "review_pack": Noted(AuditKind.EXPORT, "exported the evidence of the campaign", "{campaign}"),
    "tend_reviews": RECORDS_ITSELF,
}
