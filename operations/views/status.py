import os
import shutil

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request as ApiRequest

from collectorweb.api.access import TokenAuthentication
from collectorweb.roles import Request, Role, requires, roles_of
from lines.models import Delivery, Run
from lines.runs.parcels import workers_per_system
from operations.models import Schedule, WorkerCluster
from operations.waiting import health_entries, waiting

MIN_FREE_BYTES = 256 << 20
_SHOWN = 20


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    checks = _checks()
    well = all(checks.values())
    # Another system's trouble is no fault of this server, so a wait does not change the status.
    waits = health_entries(waiting(), named=_is_admin(request)) if checks["database"] else []
    answer = {"status": "ok" if well else "failing", "checks": checks, "waiting": waits}
    return JsonResponse(answer, status=200 if well else 503)


@requires(Role.ADMIN)
@require_safe
def status(request: Request) -> HttpResponse:
    runs = Run.objects.select_related("line").order_by("pk")
    active = runs.filter(status__in=[Run.Status.RUNNING, Run.Status.QUEUED])
    schedules = Schedule.objects.filter(enabled=True, next_at__isnull=False, line__archived=False)
    waits = waiting()
    context = {
        "checks": _checks(),
        "clusters": WorkerCluster.objects.all(),
        "active": active.order_by("-status", "pk")[:_SHOWN],
        "running": active.filter(status=Run.Status.RUNNING).count(),
        "queued": active.filter(status=Run.Status.QUEUED).count(),
        "undelivered": Delivery.objects.filter(status__in=[Delivery.Status.PENDING, Delivery.Status.FAILED]).count(),
        "waiting": waits[:_SHOWN],
        "more_waiting": len(waits[_SHOWN:]),
        "share": workers_per_system(),
        "schedules": schedules.select_related("line").order_by("next_at")[:_SHOWN],
        "kept_runs": runs.count(),
        "disk": shutil.disk_usage(settings.COLLECTOR_HOME),
        "min_free": MIN_FREE_BYTES,
        "home": settings.COLLECTOR_HOME,
        "database": connection.display_name,
        "keep": {
            "days": settings.KEEP_RUNS_FOR.days,
            "least": settings.KEEP_RUNS_AT_LEAST,
            "most": settings.KEEP_RUNS_AT_MOST,
            "evidence_days": settings.KEEP_EVIDENCE_FOR.days,
        },
    }
    return render(request, "operations/status.html", context)


def _is_admin(request: HttpRequest) -> bool:
    """By a sign-in or by an API token."""
    try:
        by_token = TokenAuthentication().authenticate(ApiRequest(request))
    except AuthenticationFailed:
        return False
    return Role.ADMIN in roles_of(by_token[0] if by_token else request.user)


def _checks() -> dict[str, bool]:
    home = settings.COLLECTOR_HOME
    disk = os.access(home, os.W_OK) and shutil.disk_usage(home).free >= MIN_FREE_BYTES
    try:
        workers = any(cluster.is_alive for cluster in WorkerCluster.objects.all())
    except DatabaseError:
        return {"database": False, "disk": disk, "workers": False}
    return {"database": True, "disk": disk, "workers": workers}
