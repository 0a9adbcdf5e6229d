"""The team of a line that a call creates."""

from collections.abc import Iterator
from contextlib import contextmanager

from rest_framework import serializers

from collectorweb.api.endpoint import Endpoint, Input
from collectorweb.errors import Refused
from collectorweb.models import Team
from collectorweb.roles import Role, acting_in, current_place, require_role
from lines.models import Line


class InATeam(Input):
    team = serializers.CharField(
        required=False,
        help_text="The name of a new line's team. The default is none, or your only one if you edit only in a team.",
    )


@contextmanager
def in_the_named_team(view: Endpoint, line_id: str) -> Iterator[None]:
    """Surrounds an operation whose query is `InATeam`."""
    place = current_place()
    if name := view.query.get("team"):
        if not (team := Team.objects.filter(name__iexact=name).first()):
            raise Refused(f'There is no team "{name}".', "invalid")
        if Line.objects.filter(pk=line_id).exclude(team=team).exists():
            raise Refused(f'The line "{line_id}" exists, and is not in {team}. An admin can move it.')
        require_role(view.user, team.pk, Role.EDITOR)
        place = team.pk
    with acting_in(place):
        yield
