"""What releases after 0.1.0 store besides the installation in stored/, which stays as it was released.

`python -m tests.operations.stored_since` keeps both together as stored/VERSION.zip. Do that once for each release.
"""

from datetime import date
from unittest.mock import patch

from tests.operations.stored import installation
from tests.operations.stored.installation import SECRET

QUERY = "SELECT count(*) AS people FROM identities WHERE team = 'Revenue'"
SAMPLE = "id,name\n1,Zoë\n"


def fill():
    from django.contrib.auth.models import User
    from django.utils import timezone

    from ledger.asking.saving import save_query
    from lines.models import Line
    from lines.reports.review import review_of
    from lines.reports.standing.deciding import make
    from lines.runs.samples import Samples
    from notifications.models import Destination
    from tests.connections.support import stored

    author = User.objects.get()
    save_query(author, "Revenue", "", QUERY)
    review = review_of(Line.objects.get(pk="encrypted").runs.latest("pk").change_sets.get(path="diff"))
    decision = make(review, review.folding.patterns[0], "The team was renamed.", timezone.localdate(), author)
    decision.until = date(2020, 1, 31)  # Otherwise what it covers would depend on the day of the test.
    decision.save()
    Samples("plain").uploads.mkdir(parents=True)
    (Samples("plain").uploads / "hr.csv").write_text(SAMPLE, "utf-8")
    destination = Destination(name="chat", kind="slack", service="Slack")
    destination.set_secrets({"url": f"https://chat.example.org/{SECRET}"})
    destination.save()
    sign_in = {"type": "bearer", "token": SECRET}
    stored("Wiki", "http", url="https://wiki.example.org/api/", sign_in=sign_in)


def findings():
    from connections.models import Connection
    from ledger.models import SavedQuery
    from lines.models.standing import StandingDecision
    from lines.runs.samples import Samples
    from notifications.models import Destination

    decision = StandingDecision.objects.get()
    return {
        "saved query": SavedQuery.objects.get().sql == QUERY,
        "standing decision": [decision.text, decision.reason, decision.state],
        "sample": (Samples("plain").uploads / "hr.csv").read_text("utf-8") == SAMPLE,
        "destination": Destination.objects.get().opened_secrets()["url"].endswith(SECRET),
        "nested secret": Connection.find("Wiki").opened_secrets() == {"sign_in.token": SECRET},
    }


if __name__ == "__main__":
    as_released = installation.fill
    with patch.object(installation, "fill", lambda: (as_released(), fill())):
        installation.main()
