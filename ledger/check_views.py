"""Views that say once what several checks ask. They stand on the other documented views."""

from ledger.concepts import Concept
from ledger.days import Day
from ledger.derived.loads import extras_of, text_column
from ledger.sql_views import Column, View

_LEAVERS_ACCOUNTS = View(
    "Each account of someone who has left, whether or not it is disabled",
    lambda day: [
        *(Column(name, f"accounts.{name}") for name in ("silo", "id", "login")),
        Column("disabled", "accounts.disabled", type="BOOLEAN"),
        Column("last_login", "accounts.last_login", type="TIMESTAMPTZ"),
        Column("identity_silo", "leavers.silo"),
        Column("identity", "leavers.id"),
        Column("name", "leavers.name", "The person's"),
        Column("last_day", "ends.local::DATE", "The day of their end, in the time zone of its line", "DATE"),
        Column(
            "left_at",
            """least(leavers.gone_at, leavers."end" + INTERVAL 24 HOUR * (ends.local::TIME = '00:00')::INTEGER)""",
            "When their last day was over, or when they left the ledger if that came first",
            "TIMESTAMPTZ",
        ),
        Column("gone_at", "leavers.gone_at", "As in leavers", "TIMESTAMPTZ"),
    ],
    lambda day: (
        """
        FROM accounts
        JOIN leavers ON leavers.silo = accounts.identity_silo AND leavers.id = accounts.identity
        LEFT JOIN (
            SELECT silo, id, timezone(end_zone, "end") AS local FROM identity_rows WHERE "end" IS NOT NULL
            UNION ALL
            SELECT silo, id, timezone(end_zone, "end") FROM former_identities WHERE "end" IS NOT NULL
        ) AS ends ON ends.silo = leavers.silo AND ends.id = leavers.id
        """
    ),
    ((Concept.ACCOUNT,), (Concept.IDENTITY,)),
)


def _application_owners(day: Day) -> str:
    """Someone who is still there goes before a leaver with the same mail address. Two alike are neither."""
    extras = [item.name for item in extras_of(day, Concept.APPLICATION) if item.name.lower() == "owner"]
    written = f"application.{text_column(extras[0])}" if extras else "NULL::VARCHAR"
    return f"""
        FROM application_rows AS application
        LEFT JOIN (
            SELECT DISTINCT unnest([lower(id), lower(mail)]) AS known_as, silo, id, name, has_left
            FROM (
                SELECT silo, id, name, mail, has_left FROM identities WHERE NOT has_left
                UNION ALL
                SELECT silo, id, name, mail, true FROM leavers
            )
            WHERE lower(id) IN (SELECT lower({written}) FROM application_rows AS application)
               OR lower(mail) IN (SELECT lower({written}) FROM application_rows AS application)
        ) AS person ON person.known_as = lower({written})
        QUALIFY row_number() OVER (PARTITION BY application.node ORDER BY person.has_left) = 1
    """


def _if_alone(column: str) -> str:
    return f"CASE WHEN count(*) OVER (PARTITION BY application.node, person.has_left) = 1 THEN {column} END"


_APPLICATION_OWNERS = View(
    "Each application, with the identity whose id or mail address is in its extra attribute owner",
    lambda day: [
        Column("silo", "application.silo"),
        Column("id", "application.id"),
        Column("name", "application.label", "Its name, or else its id"),
        Column("owner", _if_alone("person.id"), "The identity's id, or null if none or several fit"),
        Column("owner_silo", _if_alone("person.silo")),
        Column("owner_has_left", _if_alone("person.has_left"), type="BOOLEAN"),
    ],
    _application_owners,
)

CHECK_VIEWS = {"leavers_accounts": _LEAVERS_ACCOUNTS, "application_owners": _APPLICATION_OWNERS}
