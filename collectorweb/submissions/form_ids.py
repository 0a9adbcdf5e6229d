"""A form's id tells one drawing of a page from the next, and says for whom it was drawn. It cannot be forged."""

import secrets

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest

FIELD = "form_id"


def new_form_id(user_pk: int) -> str:
    return Signer(salt=__name__).sign(f"{user_pk}.{secrets.token_hex(12)}")


def owner_of(form_id: str) -> int | None:
    try:
        return int(Signer(salt=__name__).unsign(form_id).partition(".")[0])
    except BadSignature:
        return None


def is_from_a_script(request: HttpRequest) -> bool:
    """Such a request may carry a form's fields, but the page stays where it is."""
    return "X-CSRFToken" in request.headers


def sender_of(request: HttpRequest) -> int | None:
    """The person for whom the posted form was drawn."""
    return owner_of(request.POST.get(FIELD, ""))
