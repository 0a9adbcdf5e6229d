"""Who must have a second factor."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from collectorweb.roles import Role
from signin.models import Policy

PASSED = "second_factor_passed"
"""In a session that a code has opened."""


def bound_by(required_of: str) -> QuerySet[User]:
    local = User.objects.filter(is_active=True, provided_account=None)
    if required_of == Policy.Required.ADMINS:
        admins = Q(is_superuser=True) | Q(groups__name=Role.ADMIN) | Q(memberships__role=Role.ADMIN)
        return local.filter(admins).distinct()
    return local if required_of == Policy.Required.EVERYONE else local.none()


def is_required_of(user: User) -> bool:
    return bound_by(Policy.current().required_of).filter(pk=user.pk).exists()
