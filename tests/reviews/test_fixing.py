"""From a revocation to its proof, on a real directory."""

from django.utils import timezone

from findings.fixing.handing import hand_over
from findings.models import Handover, Progress
from lines.components.document import LineFile
from lines.runs.publishing import import_line
from lines.starters.catalogue import find_starter
from reviews.revocations import follow, outcomes_of
from tests.connections.directories.site import Site
from tests.findings.support import findings, only, tune
from tests.findings.test_fixing import approve, carried_out
from tests.ledger.directories.support import night, on_connection
from tests.reviews.firm import answer, start, user
from tests.servers import WritableSlapd


def test_a_plan_removes_every_membership_that_leads_to_revoked_access_and_a_load_proves_it(transactional_db, home):
    with WritableSlapd() as slapd:
        site = Site(slapd)
        ann, bob = site.person("Ann"), site.person("Bob")
        groups = [site.group(name, ann, bob) for name in ("Finance", "Audit", "Staff")]
        site.group("Books", *groups[:2])
        only()
        servers = [{"host": slapd.host, "port": slapd.tls_port, "base_dn": site.top}]
        directory = on_connection("ldap", site.settings() | {"servers": servers}, "active-directory")
        night(directory)
        import_line(LineFile.parse(find_starter("fix-by-removing").text_for("fix", "Corp").encode()), None)
        user("rita")
        round = start(decided_by="user", reviewer="rita")

        answer(round, "rita", "Ann", "Books", "revoke")
        answer(round, "rita", "Ann", "Audit", "revoke")
        follow()
        tune("revoked-access", fix_line="fix")
        [fix] = hand_over(user("rita"), findings("revoked-access"))
        approve(carried_out(fix.run))

        assert [len(site.members(group)) for group in groups] == [1, 1, 2]
        assert set(Handover.objects.values_list("progress", flat=True)) == {Progress.APPLIED}
        assert {outcome.words for outcome in outcomes_of(round)} == {"Still there."}
        proof = night(directory)
        found = [(each.finding.state, each.gone_on, each.revocation.gone_by_run) for each in outcomes_of(round)]
        assert found == [("fixed", timezone.localdate(), proof.pk)] * 2
