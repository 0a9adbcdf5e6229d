"""What a team's own admin may not do to it."""

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404

from collectorweb.models import Team
from collectorweb.roles import Role, require_role


def find_as_admin(user: User, pk: int) -> Team:
    """Its name and its rights, and whether it exists, are the installation's settings."""
    team = get_object_or_404(Team, pk=pk)
    require_role(user, None, Role.ADMIN)
    return team
