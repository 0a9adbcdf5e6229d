"""Why an item needs thought, and why it is not with the one whom the campaign names. A round's tables store these."""

from enum import IntEnum, IntFlag


class Why(IntFlag):
    """The higher, the more urgent."""

    ALONE = 1
    """Its holder has too few colleagues to say whether it is rare."""
    UNUSED = 2
    RARE = 4
    NEW = 8
    MOVED = 16
    PRIVILEGED = 32
    ACCOUNT_FINDING = 64
    FINDING = 128
    LEFT = 256
    REVOKED = 512


ASKED_SINGLY = Why.REVOKED | Why.FINDING | Why.PRIVILEGED | Why.RARE
OF_THE_ACCOUNT = Why.LEFT | Why.ACCOUNT_FINDING | Why.MOVED | Why.UNUSED | Why.ALONE


class Detour(IntEnum):
    """Why an item went to the fallback, or to nobody."""

    NONE = 0
    NO_PERSON = 1
    NO_MANAGER = 2
    NO_OWNER = 3
    LEFT = 4
    NO_MAIL = 5
    OWN = 6
    FALLBACKS_OWN = 7


DETOURS = {
    Detour.NO_PERSON: "The account is nobody’s, so it has no manager.",
    Detour.NO_MANAGER: "The person’s manager is not known.",
    Detour.NO_OWNER: "The application’s owner is not known.",
    Detour.LEFT: "The one who would decide has left.",
    Detour.NO_MAIL: "The one who would decide has no mail address that can be used.",
    Detour.OWN: "The one who would decide holds the access.",
    Detour.FALLBACKS_OWN: "The fallback holds the access.",
}
