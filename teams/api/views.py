"""Teams, their members, and what belongs to them."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.declarations.wording import listed
from collectorweb.dependants import asking_first
from collectorweb.errors import Refused
from collectorweb.models import Team
from collectorweb.roles import Role
from teams.keeping import hand_on, remove_team, save_team
from teams.members import roles_by_person, set_member
from teams.moving import KINDS, Move, Thing, lock_lines
from teams.permissions import find_as_admin


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(trim_whitespace=False, allow_blank=True), **options)


class TeamMemberSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    by_hand = _names(help_text="The roles that were given here.")
    by_claim = _names(help_text="Those that single sign-on gives.")


class TeamSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    sees_every_team = serializers.BooleanField()
    sees_sensitive = serializers.BooleanField()


class TeamDetailSerializer(TeamSerializer):
    members = TeamMemberSerializer(many=True)
    lines = _names()
    silos = _names()
    connections = _names()
    destinations = _names()


class TeamChange(Input):
    name = serializers.CharField(max_length=100, required=False)
    description = serializers.CharField(max_length=500, required=False, allow_blank=True)
    sees_every_team = serializers.BooleanField(
        required=False, help_text="Its members and lines read what any team has."
    )
    sees_sensitive = serializers.BooleanField(required=False, help_text="Its members see sensitive values.")


class NewTeam(TeamChange):
    name = serializers.CharField(max_length=100)


class MemberRoles(Input):
    roles = serializers.ListField(child=serializers.ChoiceField([role.value for role in Role]), min_length=1)


class TeamMoveRequest(Input):
    team = serializers.CharField(allow_null=True, help_text="Its name. Null shows the things to everyone.")
    lines = _names(default=list, max_length=10_000)
    silos = _names(default=list, max_length=10_000)
    connections = _names(default=list, max_length=10_000)
    destinations = _names(default=list, max_length=10_000)
    take_along = serializers.BooleanField(default=False, help_text="Also move the lines' silos, and the silos' lines.")
    dry_run = serializers.BooleanField(default=False, help_text="Only say what would move.")


class MovedThingSerializer(serializers.Serializer[Thing]):
    kind = serializers.CharField()
    name = serializers.CharField()
    former_team = serializers.CharField(source="team.name", allow_null=True)


class TeamMoveSerializer(serializers.Serializer[Any]):
    moved = MovedThingSerializer(many=True)
    warnings = _names()


class _Confirming(Input):
    confirm = serializers.CharField(default="", allow_blank=True, help_text="The `confirmation` of `would_stop`.")


class _Removing(_Confirming):
    heir = serializers.CharField(required=False, help_text="The name of the team that gets what this one has.")


class Teams(Endpoint):
    @operation("list_teams", query=Paging, returns=TeamSerializer(many=True))
    def get(self) -> Response:
        """List the teams that you see"""
        return self.page(Team.objects.all(), TeamSerializer)

    @operation("create_team", Role.ADMIN, body=NewTeam, returns={201: TeamDetailSerializer})
    def post(self) -> Response:
        """Make a team"""
        return Response(_described(save_team(None, **self.body)), 201)


class OneTeam(Endpoint):
    @operation("get_team", returns=TeamDetailSerializer)
    def get(self, pk: int) -> Response:
        """Get a team, with its members and what belongs to it"""
        return Response(_described(get_object_or_404(Team, pk=pk)))

    @operation("change_team", Role.ADMIN, query=_Confirming, body=TeamChange, returns=TeamDetailSerializer)
    def patch(self, pk: int) -> Response:
        """Change a team

        What is left out stays as it is. The team's own admins may not do this.
        """
        with asking_first(self.query["confirm"]):
            team = save_team(find_as_admin(self.user, pk), **self.body)
        return Response(_described(team))

    @operation("delete_team", Role.ADMIN, query=_Removing, returns={204: None})
    def delete(self, pk: int) -> Response:
        """Remove a team

        One that still has something needs an `heir`. The team's own admins may not do this.
        """
        team = find_as_admin(self.user, pk)
        with asking_first(self.query["confirm"]):
            if "heir" in self.query:
                hand_on(team, _named(self.query["heir"]))
            remove_team(team)
        return Response(status=204)


class Member(Endpoint):
    @operation("set_team_member", Role.ADMIN, query=_Confirming, body=MemberRoles, returns=TeamDetailSerializer)
    def put(self, pk: int, username: str) -> Response:
        """Give a user roles in a team

        They replace those that were given by hand. Those from single sign-on stay.
        """
        team = get_object_or_404(Team, pk=pk)
        with asking_first(self.query["confirm"]):
            set_member(self.user, team, username.replace("\0", ""), self.body["roles"])
        return Response(_described(team))

    @operation("remove_team_member", Role.ADMIN, query=_Confirming, returns={204: None})
    def delete(self, pk: int, username: str) -> Response:
        """Take away the roles in a team that a user was given by hand"""
        with asking_first(self.query["confirm"]):
            set_member(self.user, get_object_or_404(Team, pk=pk), username.replace("\0", ""), [])
        return Response(status=204)


class Moving(Endpoint):
    @operation("move_to_team", Role.ADMIN, query=_Confirming, body=TeamMoveRequest, returns=TeamMoveSerializer)
    def post(self) -> Response:
        """Give lines, silos, connections and destinations to a team, or to none

        A silo and the lines that load it move together. Name them all, or set `take_along`.
        """
        body = self.body
        team = None if body["team"] is None else _named(body["team"])
        with asking_first(self.query["confirm"]):
            lock_lines()
            move = Move(team, [(kind, name) for kind in KINDS for name in body[f"{kind}s"]])
            answer = TeamMoveSerializer({"moved": move.things, "warnings": move.warnings()}).data
            if not body["dry_run"]:
                if move.taken_along and not body["take_along"]:
                    along = listed(map(str, move.taken_along), 20)
                    raise Refused(
                        f"This would also move {along}. Name them too, or set take_along.", "would_take_along"
                    )
                move.make()
        return Response(answer)


def _named(name: str) -> Team:
    if team := Team.objects.filter(name__iexact=name).first():
        return team
    raise Refused(f'There is no team "{name}".', "invalid")


def _described(team: Team) -> Any:
    facts = {
        "members": [{"username": person.username, **vars(held)} for person, held in roles_by_person(team).items()],
        "lines": team.lines.values_list("pk", flat=True),
        "silos": team.silos.all(),
        "connections": team.connections.all(),
        "destinations": team.destinations.all(),
    }
    return TeamDetailSerializer(vars(team) | facts).data
