"""The list of campaigns, and all that comes before a round: the settings, the preview and the start."""

import hashlib
import json
from contextlib import suppress
from functools import cache, partial
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from collectorweb.errors import Explained, Refused
from collectorweb.forms import DeclarationForm, Option
from collectorweb.models import Team
from collectorweb.roles import Request, Role, requires, roles_in
from findings.upkeep import has_data
from findings.views.common import explanations_shown
from ledger.concepts import HELD
from ledger.queries.overview import silo_names
from ledger.reading import Ledger
from notifications.models import Channel, Destination
from reviews import campaigns, rounds
from reviews.declaration import CampaignDefinition
from reviews.models import Campaign, Round
from reviews.progress import total_of
from reviews.views.deciding.entering import name_of
from reviews.views.owning.lookup import (
    STARTED,
    find_campaign,
    started_rounds,
)
from reviews.views.waiting import reviews_of

_CAMPAIGNS_ON_A_PAGE = 20
_MOST_SUGGESTED = 1_000
_LOADS_SHOWN = 500
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
_LOCAL_LINKS = "The links in its mail start with {}, which works only on the server itself. Set COLLECTOR_URL first."


@requires(in_any_team=True)
@require_safe
def campaign_list(request: Request) -> HttpResponse:
    every = Paginator(campaigns.visible_campaigns(), _CAMPAIGNS_ON_A_PAGE)
    page = every.get_page(request.GET.get("page"))
    rows = [_row(campaign) for campaign in page]
    context = {"page": page, "rows": rows, "mine": reviews_of(request.user), "has_data": has_data()}
    return render(request, "reviews/list.html", context)


def _row(campaign: Campaign) -> dict[str, Any]:
    row: dict[str, Any] = {"campaign": campaign, "round": (latest := campaign.latest_round)}
    if latest and latest.state in STARTED:
        with suppress(Explained):  # The round's own page says what is wrong with its files.
            row["counts"] = total_of(latest)
    return row


@requires(Role.REVIEWER, in_any_team=True)
@require_http_methods(["GET", "POST"])
def new(request: Request) -> HttpResponse:
    return _form_page(request, None)


@requires(Role.REVIEWER)
@require_http_methods(["GET", "POST"])
def edit(request: Request, pk: str) -> HttpResponse:
    return _form_page(request, find_campaign(pk))


def _form_page(request: Request, campaign: Campaign | None) -> HttpResponse:
    user, options = request.user, cache(partial(_options, request.user))
    form = DeclarationForm(
        CampaignDefinition,
        campaign.definition.to_data() if campaign else _first_settings(user),
        request.POST if request.method == "POST" else None,
        suggest=lambda path, _: options(path[0]),
        locked=["id"] if campaign else [],
    )
    version = _version_of(campaign)
    if form.is_valid() and (definition := form.instance):
        try:
            if request.POST.get("version", version) != version:
                raise Refused("Someone changed this campaign while you were editing. Save again to replace their work.")
            return redirect("campaign_next", campaigns.save(definition, user, new=campaign is None).pk)
        except PermissionDenied as error:
            form.add_problem(("team",), str(error))
        except Explained as error:
            for problem in error.problems:
                form.add_problem(problem.path, problem.message)
            if not error.problems:
                form.add_problem((), str(error))
    if not options("destination"):
        form.add_to_tab("Mail", mark_safe(render_to_string("reviews/no_mail.html", request=request)))
    context = {"campaign": campaign, "form": form, "version": version, "has_teams": Team.objects.exists()}
    return render(request, "reviews/edit.html", context)


def _first_settings(user: User) -> dict[str, Any]:
    first = {"owner": user.username, "fallback": user.username}
    if Role.REVIEWER not in roles_in(user, None):
        first |= {"team": _teams_of(user)[0]}
    if len(destinations := _mail_destinations()) == 1:
        first |= {"destination": destinations[0]}
    return first


def _version_of(campaign: Campaign | None) -> str:
    return hashlib.sha256(json.dumps(campaign.document, sort_keys=True).encode()).hexdigest() if campaign else ""


def _teams_of(user: User) -> list[str]:
    return [team.name for team in Team.objects.all() if Role.REVIEWER in roles_in(user, team.pk)]


def _mail_destinations() -> list[str]:
    return list(Destination.objects.filter(kind=Channel.MAIL, open_to_targets=True).values_list("name", flat=True))


def _options(user: User, setting: str) -> list[Option] | None:
    if setting == "team":
        return [*_teams_of(user)]
    if setting == "destination":
        return [*_mail_destinations()]
    if setting in ("owner", "reviewer", "fallback"):
        users = User.objects.filter(is_active=True).order_by("username")[:_MOST_SUGGESTED]
        return [(each.username, name_of(each)) for each in users]
    with suppress(Explained):  # The preview says what is wrong with the ledger.
        if setting == "silos":
            return [*silo_names(Ledger.at(), *HELD)]
        if setting in ("applications", "organisations"):
            names = f"SELECT DISTINCT label FROM {setting[:-1]}_rows ORDER BY label LIMIT {_MOST_SUGGESTED}"
            return [name for name in Ledger.at().select(names)["label"].to_pylist() if name]
    return None


@requires()
@require_safe
def next_round(request: Request, pk: str) -> HttpResponse:
    """The settings, and what a round would be if it started now."""
    campaign = find_campaign(pk)
    latest = campaign.latest_round
    if "starting" in request.GET:  # The page asks whether the worker is done.
        is_done = not latest or latest.state != Round.State.STARTING
        return HttpResponse(status=204, headers={"HX-Redirect": campaign.get_absolute_url()} if is_done else {})
    context = {"campaign": campaign, "latest": latest, "rounds": started_rounds(campaign)}
    return render(request, "reviews/next.html", context | {"section": "next"})


@requires(Role.REVIEWER)
@require_safe
def preview(request: Request, pk: str) -> HttpResponse:
    """A part of its own, as it takes as long as a start."""
    campaign = find_campaign(pk)
    context: dict[str, Any] = {"campaign": campaign, "latest": campaign.latest_round}
    try:
        found = rounds.preview(campaign)
    except Explained as error:
        return render(request, "reviews/preview.html", context | {"trouble": str(error)})
    context |= {"preview": found, "loads": found.loads[:_LOADS_SHOWN], "warnings": [*found.warnings]}
    if campaign.definition.destination and urlsplit(settings.PUBLIC_URL).hostname in _THIS_MACHINE:
        context["warnings"].append(_LOCAL_LINKS.format(settings.PUBLIC_URL))
    return render(request, "reviews/preview.html", context)


@requires(Role.REVIEWER)
@require_POST
def start(request: Request, pk: str) -> HttpResponse:
    campaign = find_campaign(pk)
    with explanations_shown(request):
        rounds.start(campaign, request.user)
    return redirect(campaign)


@requires(Role.REVIEWER)
@require_POST
def delete(request: Request, pk: str) -> HttpResponse:
    campaign = find_campaign(pk)
    with explanations_shown(request):
        campaigns.delete(campaign)
        messages.success(request, f"Deleted {campaign}.")
    return redirect("campaigns")


@requires(Role.REVIEWER)
@require_POST
def pause(request: Request, pk: str) -> HttpResponse:
    campaign = find_campaign(pk)
    with explanations_shown(request):
        rounds.pause(campaign, request.user)
    return redirect(campaign)


@requires(Role.REVIEWER)
@require_POST
def resume(request: Request, pk: str) -> HttpResponse:
    campaign = find_campaign(pk)
    with explanations_shown(request):
        rounds.resume(campaign, request.user)
    return redirect(campaign)
