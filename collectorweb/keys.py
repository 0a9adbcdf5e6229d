"""The master key, under which secrets and the keys of encrypted tables are stored."""

import os
from collections.abc import Iterator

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
    for model, name, pk, sealed in _stored_values():
        try:
            fresh = fernet.rotate(sealed).decode()
        except InvalidToken:
            unreadable.append(f"{model._meta.verbose_name} {pk}")
            continue
        # A value that somebody has changed meanwhile must stay theirs.
        done += model._base_manager.filter(pk=pk, **{name: sealed}).update(**{name: fresh})
    return done, unreadable


def keys_of_stored_values() -> set[str]:
    """The master keys that some stored value is sealed with."""
    values = [sealed for *_, sealed in _stored_values()]
    return {key for key in master_keys() if any(_opens(key, sealed) for sealed in values)}


def _opens(key: str, sealed: str) -> bool:
    try:
        Fernet(key).decrypt(sealed)
    except InvalidToken:
        return False
    return True


def _stored_values() -> Iterator[tuple[type[models.Model], str, object, str]]:
    """Each with its model, its field's name and its row's primary key."""
    for model in apps.get_models():
        for name in [field.name for field in model._meta.local_fields if isinstance(field, SealedField)]:
            for pk, sealed in list(model._base_manager.values_list("pk", name)):
                if sealed:
                    yield model, name, pk, sealed


def _fernet() -> MultiFernet:
    try:
        return MultiFernet([Fernet(key) for key in master_keys()])
    except ValueError:
        raise WrongKey(f"The master key is damaged. Restore the file {KEY_FILE}, or correct {KEY_VARIABLE}.") from None
