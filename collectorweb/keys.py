"""The master key, under which secrets and the keys of encrypted tables are stored."""

import os

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.apps import apps
from django.conf import settings
from django.db import models

from collectorweb.home import stored_text

KEY_FILE = "master-key"
KEY_VARIABLE = "COLLECTOR_MASTER_KEY"


class WrongKey(Exception):
    """Something was sealed with a master key that this installation does not have."""


class SealedField(models.TextField):
    """Holds what `seal` gave, or nothing. A key rotation finds all that it must seal again by this type."""


def master_keys() -> list[str]:
    """The key to seal with, and then any older ones that may still be needed to unseal."""
    given = os.environ.get(KEY_VARIABLE)
    return (given or stored_text(settings.COLLECTOR_HOME / KEY_FILE, lambda: Fernet.generate_key().decode())).split()


def seal(plain: bytes) -> str:
    return _fernet().encrypt(plain).decode()


def unseal(sealed: str) -> bytes:
    try:
        return _fernet().decrypt(sealed)
    except InvalidToken:
        raise WrongKey(
            f"It was encrypted with another master key. Restore the file {KEY_FILE} in the data folder, "
            f"or the variable {KEY_VARIABLE}."
        ) from None


def reseal_all() -> tuple[int, list[str]]:
    """Seals every stored value again with the first key. Gives their number, and the places of unreadable ones."""
    fernet, done, unreadable = _fernet(), 0, []
    for model in apps.get_models():
        names = [field.name for field in model._meta.local_fields if isinstance(field, SealedField)]
        for name in names:
            for key, sealed in list(model._base_manager.values_list("pk", name)):
                if not sealed:
                    continue
                try:
                    fresh = fernet.rotate(sealed).decode()
                except InvalidToken:
                    unreadable.append(f"{model._meta.verbose_name} {key}")
                    continue
                # A value that somebody has changed meanwhile must stay theirs.
                done += model._base_manager.filter(pk=key, **{name: sealed}).update(**{name: fresh})
    return done, unreadable


def _fernet() -> MultiFernet:
    try:
        return MultiFernet([Fernet(key) for key in master_keys()])
    except ValueError:
        raise WrongKey(f"The master key is damaged. Restore the file {KEY_FILE}, or correct {KEY_VARIABLE}.") from None
