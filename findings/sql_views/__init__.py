"""The views that this app adds to the ledger's. docs/ledger-sql.md lists them."""

from findings.sql_views.access import ACCESS_VIEWS
from findings.sql_views.states import FINDINGS

VIEWS = {"findings": FINDINGS, **ACCESS_VIEWS}
