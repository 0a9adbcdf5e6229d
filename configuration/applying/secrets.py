"""Finds the value behind each reference of a file, without losing a stored secret or sending it somewhere new."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field

from collectorweb.declarations.fields import environment_variable
from collectorweb.errors import Problem
from configuration.applying.outcome import Leave, Objection
from configuration.documents import Data, texts_in
from configuration.kinds.base import Kind
from configuration.references import path_of


@dataclass
class Secrets:
    values: dict[str, str] = field(default_factory=dict)
    """By their places."""
    changes: list[str] = field(default_factory=list)
    missing: list[Problem] = field(default_factory=list)
    objections: list[Objection] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def secrets_for(kind: Kind, name: str, before: Data | None, wanted: Data, leave: Collection[Leave]) -> Secrets:
    found, stored, places = Secrets(), kind.stored_secrets(name), kind.secret_places(wanted)
    if before == wanted and not places:  # Also where a missing plug-in cannot say which settings are secrets.
        return found
    for place in places:
        variable = kind.variable(name, place)
        given, kept = os.environ.get(variable, ""), stored.get(place, "")
        differs = bool(given) and given.strip() != kept.strip()
        if not _is_text(given):
            found.missing.append(Problem(f"The secret {variable} is not text in UTF-8.", _path(kind, place)))
        elif differs and (not kept or Leave.REPLACE_SECRETS in leave):
            found.values[place] = given
            found.changes.append(f"The secret `{place}` is {'replaced' if kept else 'taken'} from {variable}.")
        elif kept:
            found.values[place] = kept
            if differs:
                flag = f"--{Leave.REPLACE_SECRETS}"
                found.warnings.append(f"{variable} differs from the stored secret, which stays. {flag} replaces it.")
        else:
            message = f"The secret {variable} is missing. Set that environment variable for this command."
            found.missing.append(Problem(message, _path(kind, place)))
        found.values.setdefault(place, kind.stand_in_secret(wanted, place))
    for place in sorted(stored.keys() - set(places)):
        message = f"Its stored secret `{place}` would be lost, as the file does not refer to it."
        found.objections.append(Objection(message, Leave.REPLACE_SECRETS))
    if before and _is_elsewhere(kind, before, wanted, stored, found.values):
        moved = [f"`{place}`" for place, value in found.values.items() if value in stored.values()]
        moved += sorted(_variables_in(before) & _variables_in(wanted))
        for secret in moved:
            message = f"Its secret {secret} would go to another address than it was given for."
            found.objections.append(Objection(message, Leave.MOVE_SECRETS))
    return found


def _is_elsewhere(kind: Kind, before: Data, wanted: Data, stored: dict[str, str], values: dict[str, str]) -> bool:
    """A webhook's URL is itself a secret, and the address of its other one."""
    return kind.address(before) != kind.address(wanted) or stored.get("url") != values.get("url")


def _variables_in(document: Data) -> set[str]:
    """Those of `env:NAME`, which the server reads each time."""
    return {variable for _, text in texts_in(document) if (variable := environment_variable(text))}


def _is_text(value: str) -> bool:
    return value.encode(errors="replace").decode() == value


def _path(kind: Kind, place: str) -> tuple[str | int, ...]:
    return (*kind.secrets_within, *path_of(place))
