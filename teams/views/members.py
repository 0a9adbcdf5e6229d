"""What a team's admin keeps: its members, and who may use its connections."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from collectorweb.dependants import asking_first
from collectorweb.errors import Refused
from collectorweb.models import Team
from collectorweb.roles import Request, Role, requires
from connections.audit import audited
from connections.forms import EditorsForm
from lines.views.common import refusals_shown
from teams.forms import MemberForm
from teams.members import roles_by_person, set_member


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def member(request: Request, pk: int) -> HttpResponse:
    team, name = get_object_or_404(Team, pk=pk), request.GET.get("username", "")
    held = next((roles for person, roles in roles_by_person(team).items() if person.username == name), None)
    initial = {"username": name, "roles": held.by_hand if held else [Role.VIEWER]}
    form = MemberForm(request.POST if request.method == "POST" else None, initial=initial)
    form.fields["username"].disabled = held is not None
    if form.is_valid():
        try:
            with asking_first(request.POST.get("confirm", "")):
                person = set_member(request.user, team, **form.cleaned_data)
        except Refused as error:
            form.add_error("username", str(error))
        else:
            messages.success(request, f"The roles of {person} in {team} are saved.")
            return redirect(team)
    return render(request, "teams/member.html", {"team": team, "form": form, "held": held, "username": name})


@requires(Role.ADMIN)
@require_POST
def take_out(request: Request, pk: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=pk)
    with refusals_shown(request):
        with asking_first(request.POST.get("confirm", "")):
            person = set_member(request.user, team, request.POST.get("username", "").replace("\0", ""), [])
        stays = team.memberships.filter(user=person).exists()
        left = "keeps the roles that single sign-on gives in" if stays else "is no longer in"
        messages.success(request, f"{person} {left} {team}.")
        if person == request.user:
            return redirect("teams")
    return redirect(team)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def grant(request: Request, pk: int, connection_pk: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=pk)
    connection = get_object_or_404(team.connections, pk=connection_pk)
    form = EditorsForm(connection, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with asking_first(request.POST.get("confirm", "")), audited(connection, request.user):
            connection.editors.set(form.cleaned_data["editors"])
        messages.success(request, f"Saved who may use {connection}.")
        return redirect(team)
    return render(request, "teams/grant.html", {"team": team, "connection": connection, "form": form})
