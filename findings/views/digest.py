"""Which destinations get the daily digest, and what it would say now."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from collectorweb.roles import Request, Role, requires
from findings import digest
from findings.views.common import show
from notifications.models import Destination, Topic


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def digest_page(request: Request) -> HttpResponse:
    if request.method == "POST":
        ticked, before = set(request.POST.getlist("destination")), set(request.POST.getlist("before"))
        _follow(starting=ticked - before, ending=before - ticked)
        messages.success(request, "Saved who gets the digest.")
        return redirect("digest")
    destinations = [(destination, Topic.FINDINGS in destination.topics) for destination in Destination.objects.all()]
    return show(request, "digest", "digest", destinations=destinations, preview=digest.preview())


@transaction.atomic
def _follow(starting: set[str], ending: set[str]) -> None:
    """A destination whose tick was left alone stays as it is, whatever another admin has made of it meanwhile."""
    for destination in Destination.objects.select_for_update():
        if (number := str(destination.pk)) in starting | ending:
            others = [topic for topic in destination.topics if topic != Topic.FINDINGS]
            destination.topics = [*others, Topic.FINDINGS.value] if number in starting else others
            destination.save(update_fields=["topics"])
