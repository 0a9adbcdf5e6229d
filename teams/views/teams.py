"""The list of teams, a team's page, and making, changing and removing one."""

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from collectorweb.bounding.choosing import TeamField
from collectorweb.dependants import asking_first
from collectorweb.errors import Refused
from collectorweb.models import Team
from collectorweb.roles import Request, Role, requires
from lines.views.common import refusals_shown
from teams.forms import TeamForm
from teams.keeping import belongings, hand_on, remove_team, save_team
from teams.members import may_choose_members, roles_by_person
from teams.permissions import find_as_admin


@requires()
@require_safe
def team_list(request: Request) -> HttpResponse:
    teams = Team.objects.order_by(Lower("name")).annotate(member_count=Count("memberships__user", distinct=True))
    return render(request, "teams/list.html", {"rows": [(team, belongings(team)) for team in teams]})


@requires()
@require_safe
def team_page(request: Request, pk: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=pk)
    context = {
        "team": team,
        "members": roles_by_person(team).items(),
        "may_choose_members": may_choose_members(request.user, team),
        "connections": team.connections.prefetch_related("editors"),
    }
    return render(request, "teams/team.html", context)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def edit(request: Request, pk: int | None = None) -> HttpResponse:
    team = None if pk is None else find_as_admin(request.user, pk)
    form = TeamForm(request.POST if request.method == "POST" else None, initial=vars(team) if team else None)
    if form.is_valid():
        try:
            with asking_first(request.POST.get("confirm", "")):
                saved = save_team(team and Team.objects.get(pk=team.pk), **form.cleaned_data)
        except Refused as error:
            form.add_error("name", str(error))
        else:
            messages.success(request, f"{saved} is saved." if team else f"{saved} is made. Give it members and lines.")
            return redirect(saved)
    return render(request, "teams/edit.html", {"team": team, "form": form})


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def remove(request: Request, pk: int) -> HttpResponse:
    team = find_as_admin(request.user, pk)
    form, left = forms.Form(request.POST if request.method == "POST" else None), belongings(team)
    if left:
        form.fields["heir"] = TeamField(request.user, Role.ADMIN, insist=True, but=team, label="Give them to")
    if form.is_valid():
        with refusals_shown(request):
            with asking_first(request.POST.get("confirm", "")):
                if left:
                    hand_on(team, form.cleaned_data["heir"])
                remove_team(team)
            messages.success(request, f"{team} is removed.")
            return redirect("teams")
    return render(request, "teams/remove.html", {"team": team, "form": form, "left": left})
