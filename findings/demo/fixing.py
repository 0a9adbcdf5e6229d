"""A leaver's finding is handed to a line. The demo has no directory server, so the plan is worked out here."""

from dataclasses import replace

from findings.checks.documents import definition_of
from findings.fixing.following import follow
from findings.fixing.handing import hand_over
from findings.models import Finding, Progress
from findings.saving import all_checks, save_check
from ledger.demo import demo_reviewer
from lines.components.document import LineFile
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from plans.demo import MADE_UP, demo_connection, disabling
from plans.making import store_given

_LINE = b"""
format: 1
id: demo-fix
name: Fix by disabling (demo)
description: >-
  Gets the findings that Fix hands to it. A real line would go on to an LDAP target, as the starter fix-by-disabling
  does. The demo has no directory server, so its one plan was worked out from the finding, and later runs make none.
start: findings
components:
  - {id: findings, type: finding_source, name: Findings to fix}
"""


def load() -> None:
    line = import_line(LineFile.parse(_LINE), None).line
    save_check(None, definition_of(all_checks().get(pk="leavers").current.document | {"fix_line": line.pk}))
    (fix,) = hand_over(demo_reviewer(), Finding.objects.filter(of_check="leavers", silo="directory", identity="E161"))
    assert fix.run
    run, handover = run_in_foreground(fix.run), fix.handovers.get()
    wish, operation = disabling(handover.finding.record_id)
    plan = store_given(
        run, demo_connection(), [replace(wish, record=handover.record_key)], [replace(operation, wishes=[0])]
    )
    plan.caution = MADE_UP
    plan.save()
    # A real run has its plan when it ends. This one was followed before it had any.
    fix.handovers.update(progress=Progress.RUNNING)
    follow(line.pk)
