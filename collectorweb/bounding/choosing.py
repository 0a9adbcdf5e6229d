"""Asks which team a new thing is to belong to."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from collectorweb.models import Membership, Team
from collectorweb.roles import Role, roles_in

NO_TEAM = "none"


def teams_to_choose(user: User, role: Role) -> list[Team | None]:
    """Those in which the person holds the role. None stands for no team, and comes last."""
    return [team for team in [*Team.objects.all(), None] if role in roles_in(user, team.pk if team else None)]


class TeamField(forms.ChoiceField):
    """Cleans to a `Team` or None. A team's member who has a choice must make it, lest all see something by chance."""

    def __init__(self, user: User, role: Role, insist: bool = False, but: Team | None = None, **options: Any) -> None:
        """With `insist`, nothing is chosen beforehand. `but` is a team that is not offered."""
        teams = [team for team in teams_to_choose(user, role) if but is None or team != but]
        self._teams = {str(team.pk) if team else NO_TEAM: team for team in teams}
        labels = {key: str(team or "No team: everyone sees it") for key, team in self._teams.items()}
        self._default = next(iter(labels)) if len(labels) == 1 and not insist else ""
        if NO_TEAM in labels and not (self._default or insist or Membership.objects.filter(user=user).exists()):
            self._default = NO_TEAM
        if self._default:
            options |= {"required": False, "initial": self._default}
        if list(labels) == [NO_TEAM] and not insist:
            options["widget"] = forms.HiddenInput
        super().__init__(choices=labels if self._default else {"": "Choose one", **labels}, **options)

    def clean(self, value: Any) -> Team | None:
        return self._teams[super().clean(value) or self._default]
