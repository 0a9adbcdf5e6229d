"""What the throttling of sign-in counts by."""

from typing import Any

from axes.models import AccessAttempt
from axes.utils import reset
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone
from django.utils.module_loading import import_string

from collectorweb.accounts import people


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The name as the sign-in form reads it, so that no other spelling of it has attempts of its own."""
    typed = (credentials or {}).get("username") or request.POST.get("username", "")
    return User.normalize_username(typed.strip()).replace("\0", "")[:150]


def locked_names() -> set[str]:
    """The names that are locked out from at least one address."""
    recent = AccessAttempt.objects.filter(attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME)
    counted = recent.values("username", "ip_address").annotate(failures=Sum("failures_since_start"))
    return {str(row["username"]) for row in counted.filter(failures__gte=settings.AXES_FAILURE_LIMIT)}


def forget_wrong_attempts(user: User) -> None:
    reset(username=user.username)
    for path in people.unlockers:
        import_string(path)(user)
