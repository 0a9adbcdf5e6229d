"""Asks which team a new thing is to belong to."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from collectorweb.models import Team
from collectorweb.roles import Role, roles_in

NO_TEAM = "none"


def teams_to_choose(user: User, role: Role) -> list[Team | None]:
    """Those in which the person holds the role. None stands for no team, and comes last."""
    return [team for team in [*Team.objects.all(), None] if role in roles_in(user, team and team.pk)]


class TeamField(forms.ChoiceField):
    """Cleans to a `Team` or None. Of several none is chosen beforehand, lest something be shown to all by chance."""

    def __init__(self, user: User, role: Role, **options: Any) -> None:
        self._teams = {str(team.pk) if team else NO_TEAM: team for team in teams_to_choose(user, role)}
        labels = {key: str(team or "No team: everyone sees it") for key, team in self._teams.items()}
        if len(labels) == 1:
            options |= {"required": False, "initial": next(iter(labels))}
        if list(labels) == [NO_TEAM]:
            options["widget"] = forms.HiddenInput
        super().__init__(choices=labels if len(labels) == 1 else {"": "Choose one", **labels}, **options)

    def clean(self, value: Any) -> Team | None:
        return self._teams[super().clean(value) or next(iter(self._teams))]
