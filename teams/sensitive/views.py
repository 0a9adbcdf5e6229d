from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from collectorweb.dependants import asking_first
from collectorweb.errors import Refused
from collectorweb.models import Team
from collectorweb.models.sensitive import LONGEST_NAME, LONGEST_REASON
from collectorweb.roles import Request, Role, is_admin, requires
from collectorweb.sensitive import marks
from collectorweb.sensitive.names import folded
from teams.sensitive.effects import Effects


class MarkForm(forms.Form):
    name = forms.CharField(
        label="Attribute",
        max_length=LONGEST_NAME,
        help_text="Letter case, accents, spaces and punctuation do not count.",
        widget=forms.TextInput({"list": "known-names", "autocomplete": "off"}),
    )
    reason = forms.CharField(label="Why", max_length=LONGEST_REASON, required=False)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def overview(request: Request) -> HttpResponse:
    form = MarkForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        name, reason = form.cleaned_data["name"], form.cleaned_data["reason"]
        earlier = marks.marks().filter(folded=folded(name)).first()
        try:
            marks.mark(name, reason or (earlier.reason if earlier else ""))
        except Refused as error:
            form.add_error("name", str(error))
        else:
            done = "was marked already" if earlier else "is sensitive now, also in the runs that are over"
            messages.success(request, f'"{name}" {done}.')
            return redirect("sensitive")
    holders = list(marks.holders_of_the_right())
    others = User.objects.filter(is_active=True).exclude(pk__in=[user.pk for user in holders]).order_by("username")
    context = {
        "form": form,
        "effects": Effects(),
        "holders": holders,
        "others": others.values_list("username", flat=True),
        "teams": Team.objects.filter(sees_sensitive=True),
    }
    return render(request, "sensitive/overview.html", context)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def unmark(request: Request, pk: int) -> HttpResponse:
    mark = get_object_or_404(marks.marks(), pk=pk)
    if request.method == "GET":
        return render(request, "sensitive/unmark.html", {"mark": mark})
    marks.unmark(mark.name)
    messages.success(request, f'"{mark}" is no longer sensitive.')
    return redirect("sensitive")


@requires(Role.ADMIN)
@require_POST
def right(request: Request) -> HttpResponse:
    name, held = request.POST.get("username", "").replace("\0", "").strip(), "take" not in request.POST
    if (user := User.objects.filter(username=name).first()) is None:
        messages.error(request, f'There is no user "{name}". Choose one from the list.')
        return redirect("sensitive")
    with asking_first(request.POST.get("confirm", "")):
        marks.set_right(user, held)
    if held:
        messages.success(request, f"{user} may see sensitive values.")
    elif marks.has_right(user):
        way = "as an admin" if is_admin(user) else "through a team"
        messages.warning(request, f"{user} still sees sensitive values, {way}.")
    else:
        messages.success(request, f"{user} no longer sees sensitive values.")
    return redirect("sensitive")
