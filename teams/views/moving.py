"""What belongs to whom, and giving it to another team."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from collectorweb.bounding.choosing import TeamField
from collectorweb.declarations.wording import counted
from collectorweb.dependants import asking_first
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.views.common import refusals_shown
from teams.moving import KINDS, Holdings, Move, lock_lines


@requires(Role.ADMIN)
@require_safe
def holdings(request: Request) -> HttpResponse:
    things = []
    with refusals_shown(request):
        things = list(Holdings().things.values())
    form = _team_form(request, bound=False)
    return render(request, "teams/holdings.html", {"things": things, "form": form})


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def move(request: Request) -> HttpResponse:
    """The address says what goes where. GET shows what that comes to, and POST does it."""
    form = _team_form(request, bound=True)
    named = [(kind, name) for kind in KINDS for name in request.GET.getlist(kind)]
    with refusals_shown(request):
        if not (form.is_valid() and named):
            raise Refused("Tick what is to move, and choose a team.")
        team = form.cleaned_data["team"]
        if request.method == "POST":
            with refusals_shown(request):
                with asking_first(request.POST.get("confirm", "")):
                    lock_lines()
                    made = Move(team, named)
                    if made.fingerprint != request.POST.get("seen"):
                        raise Refused("Something has changed since you were shown this, so nothing was moved.")
                    made.make()
                messages.success(request, f"Moved {counted(len(made.things), 'thing')} to {team or 'no team'}.")
                return redirect(team or "team_holdings")
        return render(request, "teams/move.html", {"move": Move(team, named)})
    return redirect("team_holdings")


def _team_form(request: Request, bound: bool) -> forms.Form:
    form = forms.Form(request.GET if bound else None, initial=request.GET.dict())
    form.fields["team"] = TeamField(request.user, Role.ADMIN, insist=True, label="Give what is ticked to")
    return form
