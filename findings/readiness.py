"""What a check depends on besides the ledger: the line that fixes its findings, and the user who owns them."""

from collections.abc import Iterator

from django.contrib.auth.models import User

from collectorweb.declarations.fields import Kind
from collectorweb.dependants import Dependant, Obstacle, Remedy, Use
from collectorweb.errors import Refused
from collectorweb.roles import Role
from findings.models import Check
from lines.models import Line
from lines.runs.queue import runnable_revision


def dependants() -> Iterator[Dependant]:
    for check, line in _naming("fix_line"):
        yield _dependant("check’s fix", check, _why_not_runnable(line))
    for check, name in _naming("owner_user"):
        is_there = User.objects.filter(username=name, is_active=True).exists()
        yield _dependant(
            "check", check, "" if is_there else f'Its findings would have no owner: "{name}" is not active.'
        )


def uses() -> Iterator[Use]:
    for check, line in _naming("fix_line"):
        yield Use(Kind.LINE, line, check.title, check.get_absolute_url(), "hands it findings to fix")


def _naming(setting: str) -> Iterator[tuple[Check, str]]:
    for check in Check.objects.filter(enabled=True).select_related("revision"):
        if name := check.current.document.get(setting):
            yield check, name


def _dependant(kind: str, check: Check, fault: str) -> Dependant:
    url = check.get_absolute_url()
    obstacles = [Obstacle(fault, (Remedy("Open the check", url, Role.EDITOR),))] if fault else []
    return Dependant(kind, check.pk, check.title, url, obstacles)


def _why_not_runnable(line_id: str) -> str:
    if not (line := Line.objects.filter(pk=line_id).first()):
        return f'There is no line "{line_id}".'
    try:
        runnable_revision(line)
    except Refused as error:
        return str(error)
    return ""
