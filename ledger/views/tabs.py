"""The lists that a record's page offers. The first is the one that a link to the record opens."""

from dataclasses import dataclass

from ledger.concepts import Concept


@dataclass(frozen=True)
class Tab:
    title: str
    empty: str
    referring: tuple[Concept, str] | None = None
    """The concept that it lists, and the field by which that refers to the record."""


_ACCESS = Tab("Groups and rights", "No group and no permission.")
_HOLDERS = Tab("Who has this?", "No account has this.")
_HISTORY = Tab("History", "No change in these commits.")

TABS = {
    Concept.IDENTITY: {
        "access": _ACCESS,
        "accounts": Tab("Accounts", "No account.", (Concept.ACCOUNT, "identity")),
        "team": Tab("Team", "Nobody has this manager.", (Concept.IDENTITY, "manager")),
        "history": _HISTORY,
    },
    Concept.ACCOUNT: {"access": _ACCESS, "history": _HISTORY},
    Concept.GROUP: {
        "holders": _HOLDERS,
        "members": Tab("Direct members", "No member.", (Concept.MEMBERSHIP, "group")),
        "access": Tab("What it gives", "It is in no group, and has no right."),
    },
    Concept.PERMISSION: {
        "holders": _HOLDERS,
        "rights": Tab("Direct holders", "No right gives it.", (Concept.RIGHT, "permission")),
    },
    Concept.ORGANISATION: {
        "identities": Tab("Identities", "No identity.", (Concept.IDENTITY, "organisation")),
        "organisations": Tab("Organisations below", "None has this parent.", (Concept.ORGANISATION, "parent")),
    },
    Concept.APPLICATION: {"permissions": Tab("Permissions", "No permission.", (Concept.PERMISSION, "application"))},
}
