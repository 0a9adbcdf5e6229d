"""The questions that pages and the API ask. Each answer is a `Listing` of plain rows."""

from ledger.concepts import HELD
from ledger.queries.effective import HOLDING, access, holders, ways
from ledger.queries.overview import log, silos
from ledger.queries.records import NotInLedger, Record, browse, find, holdable, referring

__all__ = [
    "HELD",
    "HOLDING",
    "NotInLedger",
    "Record",
    "access",
    "browse",
    "find",
    "holdable",
    "holders",
    "log",
    "referring",
    "silos",
    "ways",
]
