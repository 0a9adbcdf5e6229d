from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from collectorweb.roles import Request, Role, requires
from lines.runs.errors import Undeliverable
from notifications.forms import DestinationForm
from notifications.links import link
from notifications.models import Destination, Notice

RECENT_NOTICES = 20


@requires(Role.ADMIN)
@require_safe
def destinations(request: Request) -> HttpResponse:
    context = {
        "destinations": Destination.objects.prefetch_related("lines"),
        "notices": Notice.objects.select_related("destination")[:RECENT_NOTICES],
        "public_url": settings.PUBLIC_URL,
    }
    return render(request, "notifications/list.html", context)


@requires(Role.ADMIN)
@sensitive_post_parameters("url")
def edit(request: Request, pk: int | None = None) -> HttpResponse:
    destination = None if pk is None else get_object_or_404(Destination, pk=pk)
    form = DestinationForm(request.POST if request.method == "POST" else None, instance=destination)
    if form.is_valid():
        messages.success(request, f'Saved "{form.save()}".')
        return redirect("destinations")
    return render(request, "notifications/edit.html", {"form": form, "destination": destination})


@requires(Role.ADMIN)
@require_POST
def send_test(request: Request, pk: int) -> HttpResponse:
    from notifications.sending import Message, send  # Apprise takes long to import.

    destination = get_object_or_404(Destination, pk=pk)
    body = f'{request.user.username} is testing the destination "{destination}".\n\n{link("/")}'
    try:
        send(destination, Message("Test from Collectorweb", body))
    except Undeliverable as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f'"{destination}" accepted the test message.')
    return redirect("destinations")


@requires(Role.ADMIN)
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    destination = get_object_or_404(Destination, pk=pk)
    destination.delete()
    messages.success(request, f'Deleted "{destination}".')
    return redirect("destinations")
