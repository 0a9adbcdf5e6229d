"""The attributes that rules can name on a day, and which of them look like a mail address, a number or a name."""

import re

from ledger.concepts import ALIASES, Concept
from ledger.derived.loads import extras_of, text_column
from ledger.reading import Ledger
from ledger.rules import MATCHABLE_FIELDS

LIKE_A_MAIL = re.compile(r"mail|upn|user_?principal_?name|proxy_?addresses", re.IGNORECASE)
LIKE_A_NUMBER = re.compile(r"(employee|personnel|staff|person|worker).?(number|no|nr|id)$|^identity$", re.IGNORECASE)
LIKE_A_NAME = re.compile(r"^((display|full|real).?)?name$|^cn$", re.IGNORECASE)
LIKE_A_LOGIN = re.compile(r"^(login|user.?name|uid|sam_?account_?name)$", re.IGNORECASE)


def attributes_of(ledger: Ledger, concept: Concept, silo: str = "") -> list[str]:
    """Those in which some record of the silo, or of any silo, has a value."""
    extras = [item.name for item in extras_of(ledger, concept) if item.name != ALIASES]
    columns = {name: name for name in MATCHABLE_FIELDS[concept]} | {name: text_column(name) for name in extras}
    if concept is Concept.ACCOUNT:
        columns["identity"] = "identity_ref"
    table = "account_records" if concept is Concept.ACCOUNT else "identity_rows"
    counts = ", ".join(f"count({column})" for column in columns.values())
    found = ledger.select(f"SELECT {counts} FROM {table} WHERE $silo IN ('', silo)", silo=silo)
    return [name for name, count in zip(columns, found.columns, strict=True) if count[0].as_py()]
