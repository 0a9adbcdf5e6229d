"""Stores a check's revisions, and keeps the built-in checks as the release brings them, under their tuning."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from django.contrib.auth.models import User
from django.db import transaction

from collectorweb.errors import Refused
from findings.added import ADDED_CHECKS
from findings.checks.documents import data_of
from findings.declaration import TUNABLE, CheckDefinition, value_of
from findings.models import Check, CheckRevision
from lines.components.document import content_hash

BUILTIN_FOLDER = Path(__file__).parents[1] / "builtin"
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def add_revision(
    check: Check, change: CheckRevision.Change, author: User | None, definition: CheckDefinition, **switches: bool
) -> None:
    """The caller has locked the check. `enabled` and `reads_encrypted` stay as they were, unless they are given."""
    last, data = check.revision, data_of(definition)
    kept = {"enabled": check.enabled, "reads_encrypted": bool(last and last.reads_encrypted)}
    check.revision = CheckRevision.objects.create(
        of_check=check,
        number=last.number + 1 if last else 1,
        change=change,
        hash=content_hash(data),
        text=json.dumps(data),
        author=author,
        **kept | switches,
    )
    check.title, check.enabled = definition.name, check.revision.enabled
    check.save()


def install_builtin(wanted: str = "") -> None:
    """An editor's check keeps its id if a later release brings one too. One that a release drops becomes theirs.

    One of `ADDED_CHECKS` is there only once it has been `wanted`.
    """
    files = _shipped_files()
    stored = dict(Check.objects.filter(builtin=True).values_list("id", "shipped"))
    if dropped := stored.keys() - files.keys():
        Check.objects.filter(id__in=dropped).update(builtin=False, shipped="", tuning={})
    for name, content in files.items():
        if name in ADDED_CHECKS and name not in stored and name != wanted:
            continue
        if stored.get(name) != (digest := hashlib.sha256(content).hexdigest()):
            _install(name, digest)


def shipped(name: str) -> CheckDefinition:
    """A built-in check without any tuning."""
    return CheckDefinition.model_validate(yaml.load(_shipped_files()[name], _LOADER))


def tuned(definition: CheckDefinition, tuning: dict[str, Any]) -> CheckDefinition:
    """A value is left out if the check no longer has its parameter, or has it with another type."""
    parameters = []
    for parameter in definition.parameters:
        own = parameter.model_copy(update={"value": tuning.get("parameters", {}).get(parameter.name, parameter.value)})
        parameters.append(parameter)
        with suppress(ValueError):
            value_of(own)
            parameters[-1] = own
    return definition.model_copy(update=tuning | {"parameters": parameters})


def tuning_of(definition: CheckDefinition) -> dict[str, Any]:
    """How it differs from the built-in check of its id. Raises `Refused` if that is more than tuning."""
    original = shipped(definition.id)
    tuning = {name: value for name in TUNABLE if (value := getattr(definition, name)) != getattr(original, name)}
    values = {parameter.name: parameter.value for parameter in original.parameters}
    if tuning.pop("parameters", None) is not None:
        tuning["parameters"] = {
            each.name: each.value for each in definition.parameters if each.value != values.get(each.name)
        }
    wanted, possible = _comparable(definition), _comparable(tuned(original, tuning))
    if others := [name for name in wanted | possible if wanted.get(name) != possible.get(name)]:
        raise Refused(
            f'"{definition.id}" is built in, so {", ".join(others)} cannot be changed, apart from the values of '
            "parameters. Copy the check, or give it another id, and change that.",
            "invalid",
        )
    return tuning


def _comparable(definition: CheckDefinition) -> dict[str, Any]:
    """A browser's form changes line ends, and the space around a text."""
    return {name: value.split() if isinstance(value, str) else value for name, value in data_of(definition).items()}


@transaction.atomic
def _install(name: str, digest: str) -> None:
    check, _ = Check.objects.get_or_create(id=name, defaults={"builtin": True})
    check.lock()
    if not check.builtin or check.shipped == digest:
        return
    check.shipped, definition = digest, tuned(shipped(name), check.tuning)
    if check.revision and check.revision.document == data_of(definition):
        check.save()
    else:
        change = CheckRevision.Change.UPGRADED if check.revision else CheckRevision.Change.CREATED
        add_revision(check, change, None, definition)


@cache
def _shipped_files() -> dict[str, bytes]:
    paths = {path.stem: path for path in sorted(BUILTIN_FOLDER.glob("*.yaml"))} | ADDED_CHECKS
    return {name: path.read_bytes() for name, path in paths.items()}
