"""A round that has started: its progress, its revocations, its evidence and its end."""

import tempfile
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collectorweb.errors import Explained, Refused
from collectorweb.roles import Request, Role, requires
from findings.models import Finding
from findings.views.common import explanations_shown
from reviews import evidence, rounds
from reviews.models import Revocation, Round
from reviews.progress import progress_of
from reviews.revocations import outcomes_of
from reviews.views.owning.lookup import (
    STARTED,
    find_campaign,
    find_round,
    started_rounds,
)
from reviews.views.waiting import count_unreached

_ROWS_ON_A_PAGE = 50


class _DueForm(forms.Form):
    due_on = forms.DateField()


def address_of(round: Round) -> str:
    return reverse("round", args=[round.campaign_id, round.number])


def show(request: Request, template: str, round: Round, **context: Any) -> HttpResponse:
    campaign = round.campaign
    shared = {"campaign": campaign, "round": round, "rounds": started_rounds(campaign), "latest": campaign.latest_round}
    context |= {"section": template}
    return render(request, f"reviews/{template}.html", shared | context)


@requires()
@require_safe
def campaign(request: Request, pk: str) -> HttpResponse:
    """Its newest round, or else what comes before one."""
    latest = find_campaign(pk).latest_round
    if latest and latest.state in STARTED:
        return _progress(request, latest)
    return redirect("campaign_next", pk)


@requires()
@require_safe
def progress(request: Request, pk: str, number: int) -> HttpResponse:
    return _progress(request, find_round(find_campaign(pk), number))


def _progress(request: Request, round: Round) -> HttpResponse:
    try:
        found = progress_of(round)
    except Explained as error:
        return show(request, "progress", round, trouble=str(error))
    search = request.GET.get("search", "").strip().casefold()
    rows = [row for row in found.reviewers if search in f"{row.reviewer.name}\n{row.reviewer.mail}".casefold()]
    with_questions = [row for row in found.reviewers if row.counts.questions]
    return show(
        request,
        "progress",
        round,
        progress=found,
        page=Paginator(rows, _ROWS_ON_A_PAGE).get_page(request.GET.get("page")),
        reviewers=len(with_questions),
        finished=sum(not row.counts.open for row in with_questions),
        unreached=count_unreached(found),
    )


@requires()
@require_safe
def revocations(request: Request, pk: str, number: int) -> HttpResponse:
    round = find_round(find_campaign(pk), number)
    try:
        page = Paginator(outcomes_of(round), _ROWS_ON_A_PAGE).get_page(request.GET.get("page"))
    except Explained as error:
        return show(request, "revocations", round, trouble=str(error))
    is_back = Finding.objects.unresolved().filter(of_check=Revocation.CHECK).values("key")
    gone = round.revocations.filter(gone_at__isnull=False, overruled_in=None).exclude(finding_key__in=is_back).count()
    has_findings = any(outcome.finding for outcome in page)
    return show(request, "revocations", round, page=page, gone=gone, has_findings=has_findings)


def pack_download(round: Round, user: User) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        evidence.write_pack(file, round, user)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=evidence.file_name(round))


@requires(*Role)
@require_POST
def pack(request: Request, pk: str, number: int) -> HttpResponseBase:
    """An auditor is a viewer, and may make one."""
    round = find_round(find_campaign(pk), number)
    with explanations_shown(request):
        return pack_download(round, request.user)
    return redirect(address_of(round))


@requires(Role.REVIEWER)
@require_POST
def change_due_date(request: Request, pk: str, number: int) -> HttpResponse:
    round, form = find_round(find_campaign(pk), number), _DueForm(request.POST)
    with explanations_shown(request):
        if not form.is_valid():
            raise Refused("Give the new due date, such as 2030-03-31.")
        rounds.change_due_date(round, form.cleaned_data["due_on"], request.user)
        messages.success(request, f"It is now due on {form.cleaned_data['due_on']}.")
    return redirect(address_of(round))


@requires(Role.REVIEWER)
@require_POST
def close(request: Request, pk: str, number: int) -> HttpResponse:
    round = find_round(find_campaign(pk), number)
    with explanations_shown(request):
        rounds.close(round, request.user)
        messages.success(request, "The round is closed. Its revocations are followed until the access is gone.")
    return redirect(address_of(round))
