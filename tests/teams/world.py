from django.contrib.auth.models import User

from collectorweb.models import Membership, Team
from connections.models import Connection
from tests.security.world import MARK


def extend(world):
    world.team = Team.objects.create(name=MARK, description=MARK)
    member = User.objects.create_user("member", first_name=MARK)
    for origin in Membership.Origin:
        Membership.objects.create(team=world.team, user=member, role="viewer", origin=origin)
    world.teams_connection = Connection.objects.create(
        identifier="Teams-own", connector=world.connection.connector, package="sql", team=world.team
    )
