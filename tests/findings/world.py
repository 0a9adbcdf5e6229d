"""Findings, a check, a mark and a rule for the world of tests/security, with markup in every text."""

from datetime import timedelta

from django.utils import timezone

from findings import acting, marks, rules
from findings.checks.documents import definition_of
from findings.evaluation import evaluate, paused
from findings.models import Finding
from findings.saving import save_check
from tests.security.world import MARK, key

SQL = """
SELECT silo, id, login, identity_silo, identity, login AS "<x-mark>", id || ' → ' || login AS path, param.note AS note
FROM accounts
"""


def extend(world):
    """The editor's check is not evaluated, as that would start a process."""
    owner, document = world.owner, dict.fromkeys(["title", "why", "what_to_do"], MARK)
    document |= {"id": "marked", "sentence": "{login} {id}", "sql": SQL}
    document |= {"parameters": [{"name": "note", "value": MARK, "about": MARK}]}
    sides = [{"rule": MARK, "access": f"{MARK}new", "kind": kind, "reason": MARK} for kind in ("group", "permission")]
    with paused():
        world.mark = marks.mark(owner, "permission", MARK, key(3), MARK)
        rules.save_rules(owner, sides, MARK)
        evaluate()
        world.check = save_check(owner, definition_of(document))
    one = Finding.objects.filter(of_check="separation-of-duties", record_id=key(13))
    acting.assign(owner, Finding.objects.exclude(pk__in=one), owner)
    acting.waive(owner, one, MARK, timezone.localdate() + timedelta(days=7))
    acting.comment(owner, one, MARK)
    world.finding = one.get()
