"""The list from which a setting is picked. It goes by the form as it stands, which is seldom complete yet."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import render
from pydantic import TypeAdapter, ValidationError

from collectorweb.declarations.base import Path, describe
from collectorweb.declarations.wording import explain
from collectorweb.forms import DeclarationForm
from collectorweb.roles import Request
from connections.errors import AccessError
from connections.packages.base import Package


def choices_page(request: Request, settings: DeclarationForm[Package]) -> HttpResponse:
    package, path = settings.model, _path(request)
    setting = next((step for step in reversed(path) if isinstance(step, str)), "")
    if setting not in package.picked:
        raise BadRequest
    try:
        reaching = package.model_validate(package.settings_to_reach(settings.data, path))
        return render(request, "connections/choices.html", {"choices": reaching.resolved().choices(setting)})
    except ValidationError as error:
        faults = " ".join(f"{describe(place[-1:])}: {text}" for place, text in explain(error, package))
        fault = AccessError(f"First say how to reach the server. {faults}")
    except AccessError as error:
        fault = error
    return render(request, "connections/choices.html", {"fault": fault})


def _path(request: Request) -> Path:
    try:
        return TypeAdapter(tuple[int | str, ...]).validate_json(request.POST["choose"])
    except ValidationError:
        raise BadRequest from None
