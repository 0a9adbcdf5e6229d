"""The admin's bounds on what plans may change in a directory."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from collectorweb.declarations.fields import Filled
from connections.formats.directory import ATTRIBUTE_NAME, MEMBER_ATTRIBUTES, SECRET_ATTRIBUTES, attribute_type
from connections.formats.dn import is_within, normal_dn
from connections.settings.bounds import EntryBounds
from connections.settings.ldap import LdapSettings

_BY_MEMBERSHIP = "It decides who is in a group. Add or remove a member instead."
_BY_DISABLING = "It says whether an account is disabled. Disable or enable the account instead."
_CREDENTIAL = "It holds a password or key, and plans set none."
_RESERVED = {
    **dict.fromkeys([*SECRET_ATTRIBUTES, "clearpassword", "cleartextpassword", "msds-keycredentiallink"], _CREDENTIAL),
    **dict.fromkeys([*map(str.lower, MEMBER_ATTRIBUTES), "memberof", "primarygroupid"], _BY_MEMBERSHIP),
    **dict.fromkeys(["aci", "ntsecuritydescriptor", "objectsid", "sidhistory"], "It decides who has which rights."),
    **dict.fromkeys(["distinguishedname", "dn"], "It is the entry's name. Move the entry instead."),
    "useraccountcontrol": _BY_DISABLING,
}


def checked_attribute_name(name: str) -> str:
    if not ATTRIBUTE_NAME.fullmatch(name):
        raise ValueError(f'"{name}" is not the name of a directory\'s attribute, such as telephoneNumber.')
    return name


def why_never_written(name: str, disabled_attribute: str = "") -> str:
    """Why no bounds can let a plan write this attribute's values. Empty for most."""
    kind = attribute_type(name).lower()
    reason = _BY_DISABLING if kind == disabled_attribute.lower() else _RESERVED.get(kind)
    return f"{name} cannot be written. {reason}" if reason else ""


def writable_attribute_name(name: str) -> str:
    if reason := why_never_written(checked_attribute_name(name)):
        raise ValueError(reason)
    return name


def _checked_dn(text: str) -> str:
    if not normal_dn(text) and text:
        raise ValueError("Give a distinguished name such as ou=people,dc=example,dc=com.")
    return text


_Dn = Annotated[str, Filled, AfterValidator(_checked_dn)]
_Attribute = Annotated[str, AfterValidator(writable_attribute_name)]


class LdapBounds(EntryBounds, LdapSettings):
    allowed_subtrees: list[_Dn] = Field([], validate_default=True)
    """The DNs at or below which entries and groups may be changed. Both ends of a move must be in them."""
    allowed_attributes: list[_Attribute] = []
    """The attributes whose values may be set, added or removed, or given to a new entry. Passwords never are."""
    protected_entries: list[_Dn] = []
    """The DNs of entries that are never changed, nor is anything below them, nor a group's members at any depth. The
    login and Active Directory's administrative groups are always protected."""
    disabled_attribute: _Attribute = "pwdAccountLockedTime"
    """The attribute that disables an account. The default needs OpenLDAP's ppolicy overlay, and a policy with
    pwdLockout. Active Directory needs nothing on this tab."""
    disabled_value: Annotated[str, Filled] = "000001010000Z"
    """Its value in a disabled account. The default locks an account until an admin unlocks it."""
    enabled_value: str = ""
    """Its value once the account is enabled again. If empty, the attribute is removed."""
    placeholder_member: Annotated[str, AfterValidator(_checked_dn)] = ""
    """A groupOfNames must have a member, so this DN stands in while it has none. If empty, the empty DN does."""

    tabs: ClassVar = {
        "Changes": ["allowed_subtrees", "allowed_attributes", "protected_entries"],
        "Conventions": ["disabled_attribute", "disabled_value", "enabled_value", "placeholder_member"],
    }

    @field_validator("allow_changes")
    @classmethod
    def _needs_tls_and_a_login(cls, allowed: bool, info: ValidationInfo) -> bool:
        if allowed and info.data.get("security") == "none":
            raise ValueError("Changes need TLS. Set `security` to ldaps or starttls.")
        if allowed and info.data.get("login") == "":
            raise ValueError("Changes need a login. Give one, and its password.")
        return allowed

    @field_validator("allowed_subtrees")
    @classmethod
    def _are_below_a_base(cls, subtrees: list[str], info: ValidationInfo) -> list[str]:
        if not info.data.get("allow_changes"):
            return subtrees
        if not subtrees:
            raise ValueError("Name at least one subtree in which plans may change entries.")
        servers = info.data.get("servers")
        for subtree in subtrees:
            if servers and not any(is_within(subtree, server.base_dn) for server in servers):
                raise ValueError(f"{subtree} is not at or below the base DN of any server. Correct one of them.")
        return subtrees

    @field_validator("enabled_value")
    @classmethod
    def _differs_from_disabled(cls, value: str, info: ValidationInfo) -> str:
        if value.casefold() == info.data.get("disabled_value", " ").casefold():
            raise ValueError("This is also the value of a disabled account. Change one of them.")
        return value

    def why_attribute_forbidden(self, name: str) -> str:
        """Empty if plans may write its values."""
        if reason := why_never_written(name, self.disabled_attribute):
            return reason
        allowed = [each.lower() for each in self.allowed_attributes]
        if ATTRIBUTE_NAME.fullmatch(name) and (name.lower() in allowed or attribute_type(name).lower() in allowed):
            return ""
        return f"The connection does not allow writing {name}. An admin can add it to `allowed_attributes`."
