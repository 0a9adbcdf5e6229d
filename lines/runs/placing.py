"""Which team a line that is sent or made belongs to, and whether this person may put it there."""

from datetime import datetime

from django.contrib.auth.models import User

from collectorweb import sight
from collectorweb.bounding.choosing import teams_to_choose
from collectorweb.bounding.sights import teams_seen_from
from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from collectorweb.models import Silo
from collectorweb.roles import Role, Scope, current_place, require_role
from lines.models import Line


@sight.seeing_every_team()
def id_is_taken(line_id: str) -> bool:
    """Ids name folders, and some file systems do not tell letter cases apart."""
    return Line.objects.filter(pk__iexact=line_id).exists()


def team_for(line_id: str, editor: User | None) -> int | None:
    """A new line gets the team in which the request acts. Raises `Refused` or `PermissionDenied`."""
    place, line = current_place(), Line.objects.filter(pk__iexact=line_id).only("team").first()
    if line:
        if line.team_id != place:
            require_role(editor, line.team_id, Role.EDITOR)
        return line.team_id
    if sight.current().teams is not None and id_is_taken(line_id):
        raise Refused(f'The id "{line_id}" is not free. Choose another.', "id_taken")
    if not isinstance(place, Scope):
        return place
    choices = teams_to_choose(editor, Role.EDITOR) if editor else [None]
    if None in choices:
        return None
    if len(choices) == 1 and choices[0]:
        return choices[0].pk
    raise Refused(
        f"Say with `team` whose the new line is. You are an editor in {listed(map(str, choices))}.", "invalid"
    )


def silos_lost_since(line: Line, moment: datetime) -> set[str]:
    """Those that the line does not see now, and may have seen then."""
    if (teams := teams_seen_from(line.team_id)) is None:
        return set()
    hidden = Silo.beyond(teams)
    if not (line.moved_at and line.moved_at > moment):
        hidden = hidden.filter(moved_at__gt=moment)
    return set(hidden.values_list("name", flat=True))
