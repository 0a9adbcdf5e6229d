"""What a person's claims come to under the admin's settings. The test and a real sign-in both go by this."""

import re
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from collectorweb.errors import Refused
from signin.models import ClaimRule, Provider

Claims = dict[str, Any]


@dataclass(frozen=True)
class Person:
    subject: str
    username: str
    """For a new account, unless it is taken."""
    first_name: str
    last_name: str
    mail: str
    """Empty unless it can be trusted, since findings and reviews go to whoever has it."""
    employee_id: str
    values: list[str] | None
    """Those of the claim for roles. None if it is missing."""
    rules: list[ClaimRule]


def person_of(claims: Claims, provider: Provider) -> Person:
    values = _values(value_at(claims, provider.roles_claim))
    if values is None and provider.roles_claim in (_values(claims.get("_claim_names")) or ()):
        raise Refused(
            f'The provider left the claim "{provider.roles_claim}" out, as this person has too many values in it. '
            "Let it send only the groups that are assigned to this application, or use its application roles."
        )
    mail = _text(claims.get("email"))
    is_trusted = provider.trusts_mail or claims.get("email_verified") in (True, "true")
    name = _text(value_at(claims, provider.username_claim)) or mail or claims["sub"]
    first_name, last_name = _text(claims.get("given_name")), _text(claims.get("family_name"))
    return Person(
        subject=claims["sub"],
        username=re.sub(r"[^\w.@+-]+", "-", User.normalize_username(name))[:140],
        first_name=(first_name if first_name or last_name else _text(claims.get("name")))[:150],
        last_name=last_name[:150],
        mail=mail if is_trusted and _is_mail(mail) else "",
        employee_id=_text(value_at(claims, provider.employee_id_claim)),
        values=values,
        rules=[rule for rule in ClaimRule.objects.select_related("team") if rule.value in (values or ())],
    )


def value_at(claims: Claims, name: str) -> Any:
    """A name may have points of its own, as a URL does. Otherwise they lead inwards, as in `realm_access.roles`."""
    if not name or name in claims:
        return claims.get(name) if name else None
    value: Any = claims
    for step in name.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _values(claim: object) -> list[str] | None:
    if claim is None:
        return None
    items = claim if isinstance(claim, list | dict) else [claim]
    return [str(item) for item in items if isinstance(item, str | int)]


def _text(value: object) -> str:
    text = str(value).strip() if isinstance(value, str | int) and not isinstance(value, bool) else ""
    return "" if re.search("[\0-\x1f\ud800-\udfff]", text) else text


def _is_mail(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    # Django lets the Kelvin sign pass, which in lower case is the k of somebody else's address.
    return len(text) <= 254 and text.rpartition("@")[0].isascii()
