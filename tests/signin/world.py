from collectorweb.keys import seal
from signin.models import ONLY_ROW, ClaimRule, Provider
from tests.security.world import MARK, SECRET


def extend(world):
    """The provider's address is no URL, so that no walk reaches out to anything."""
    settings = {"name": "Staff", "issuer": MARK, "client_id": MARK, "client_secret": seal(SECRET.encode())}
    Provider.objects.create(pk=ONLY_ROW, **settings)
    world.claim_rule = ClaimRule.objects.create(value=MARK, role="viewer")
