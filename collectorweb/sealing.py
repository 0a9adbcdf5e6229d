"""Secrets that travel through a page and come back with its form. The browser cannot read or change them."""

from base64 import urlsafe_b64encode
from datetime import timedelta

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

LIFETIME = timedelta(days=1)


def seal_for(purpose: str, plain: bytes) -> str:
    """It opens only for the same `purpose`, so that it is of no use in another form."""
    return _fernet(purpose).encrypt(plain).decode()


def unseal_for(purpose: str, sealed: str) -> bytes | None:
    """None if it is too old, or was not sealed for this."""
    try:
        return _fernet(purpose).decrypt(sealed.encode(errors="replace"), int(LIFETIME.total_seconds()))
    except InvalidToken:
        return None


def _fernet(purpose: str) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac(__name__, purpose, algorithm="sha256").digest()))
