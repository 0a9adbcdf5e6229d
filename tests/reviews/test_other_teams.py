"""What a campaign says to someone from whom a silo is hidden."""

from collectorweb import sight
from collectorweb.models import Silo, Team
from findings.models import Evaluation
from reviews.revocations import outcomes_of
from tests.findings.support import only
from tests.reviews.firm import answer, catch_up, start


def test_a_doubt_does_not_name_another_teams_silo(firm):
    only()
    round = start()
    answer(round, "mia", "bob", "Read reports", "revoke")
    catch_up()
    Silo.objects.create(name="navy", team=Team.objects.create(name="Blue"))
    Evaluation.objects.update(not_checked="A rule of navy cannot work. Its query failed. Could not convert 'a value'.")
    with sight.seeing(sight.Sight(frozenset())):
        [outcome] = outcomes_of(round)
    assert outcome.words == "Not known to be gone. A rule of [of another team] cannot work. Its query failed."
