import pytest

from collectorweb.models import Membership, Team


@pytest.fixture
def red(db, home):
    return Team.objects.create(name="Red")


@pytest.fixture
def blue(db, home):
    return Team.objects.create(name="Blue")


@pytest.fixture
def member(signed_in):
    """Gives the client of someone with roles in teams, such as `member("ann", (red, "editor"))`."""

    def client_of(name, *held, outside=()):
        client = signed_in(*outside, name=name)
        for team, role in held:
            Membership.objects.create(team=team, user=client.user, role=role)
        return client

    return client_of
