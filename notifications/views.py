from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from collectorweb.declarations.fields import Kind
from collectorweb.dependants import asking_first, uses_of
from collectorweb.roles import Request, Role, requires
from lines.runs.errors import Undeliverable
from notifications import sending
from notifications.forms import FORMS
from notifications.models import Channel, Destination, Notice

RECENT_NOTICES = 20


@requires(Role.ADMIN)
@require_safe
def destinations(request: Request) -> HttpResponse:
    used = uses_of(Kind.DESTINATION)
    context = {
        "destinations": [(each, used[each.name]) for each in Destination.objects.prefetch_related("lines")],
        "notices": Notice.objects.select_related("destination")[:RECENT_NOTICES],
        "public_url": settings.PUBLIC_URL,
    }
    return render(request, "notifications/list.html", context)


@requires(Role.ADMIN)
@sensitive_post_parameters()
def edit(request: Request, pk: int | None = None) -> HttpResponse:
    destination = None if pk is None else get_object_or_404(Destination, pk=pk)
    data = request.POST if request.method == "POST" else None
    form = FORMS[_kind(request, destination)](data, destination)
    if form.is_valid() and "test" in request.POST:
        _test(request, form.instance, " It is not saved yet.")
    elif form.is_valid():
        with asking_first(request.POST.get("confirm", "")):
            form.save()
        messages.success(request, f'Saved "{form.instance}".')
        return redirect("destinations")
    uses = uses_of(Kind.DESTINATION)[destination.name] if destination else []
    context = {"form": form, "destination": destination, "kinds": Channel.choices, "uses": uses}
    return render(request, "notifications/edit.html", context)


def _kind(request: Request, destination: Destination | None) -> str:
    # A program written for 0.1.0 posts an Apprise URL, and names no kind.
    usual = destination.kind if destination else Channel.APPRISE if request.method == "POST" else Channel.MAIL
    kind = request.POST.get("kind") or request.GET.get("kind") or usual
    if kind not in FORMS:
        raise Http404
    return kind


@requires(Role.ADMIN)
@require_POST
def send_test(request: Request, pk: int) -> HttpResponse:
    _test(request, get_object_or_404(Destination, pk=pk))
    return redirect("destinations")


def _test(request: Request, destination: Destination, remark: str = "") -> None:
    try:
        messages.success(request, sending.send_test(destination, request.user.username) + remark)
    except Undeliverable as error:
        messages.error(request, str(error))


@requires(Role.ADMIN)
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    destination = get_object_or_404(Destination, pk=pk)
    with asking_first(request.POST.get("confirm", "")):
        destination.delete()
    messages.success(request, f'Deleted "{destination}".')
    return redirect("destinations")
