"""For each operation of the API, a request that works in the world of tests/security."""

from collectorweb.keys import seal
from collectorweb.models import Team
from notifications.models import Destination
from tests.collectorweb.api.test_description import sent


def working_requests(world):
    team, spare = {"id": world.team.pk}, Team.objects.create(name="Spare")
    Destination.objects.create(name="moved", address=seal(b""))
    return {
        "create_team": sent({"name": "New"}),
        "get_team": {"path_parameters": team},
        "change_team": {"path_parameters": team} | sent({"description": "Changed."}),
        "delete_team": {"path_parameters": {"id": spare.pk}},
        "set_team_member": {"path_parameters": team | {"username": "member"}} | sent({"roles": ["reviewer"]}),
        "remove_team_member": {"path_parameters": team | {"username": "member"}},
        "move_to_team": sent({"team": world.team.name, "destinations": ["moved"]}),
    }
