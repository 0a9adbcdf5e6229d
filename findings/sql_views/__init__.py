"""The views that this app adds to the ledger's. docs/ledger-sql.md lists them."""

from findings.sql_views.access import ACCESS_VIEWS
from findings.sql_views.matching import MATCHING_RULES
from findings.sql_views.states import FINDINGS

VIEWS = {"findings": FINDINGS, "matching_rules": MATCHING_RULES, **ACCESS_VIEWS}
