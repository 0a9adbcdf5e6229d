"""Plans in any state with no server, for the tests of their pages and their API."""

from dataclasses import replace
from unittest.mock import patch

from django.utils import timezone

from connections.access import Access
from connections.fulfilment import Action, Fulfiller, Operation, Outcome, Result, Wish
from connections.models import Connection, Connector
from lines.components.document import LineFile
from lines.models import Line, Run
from lines.runs.publishing import import_line
from plans import review
from plans.applying.worker import apply_due
from plans.making import store_given

BASE = "dc=example,dc=com"
KINDS = [action.value for action in Action if action is not Action.REQUEST]


def directory(identifier="Corp", **settings):
    """Makes or changes a connection that leads nowhere."""
    connector, _ = Connector.objects.get_or_create(identifier="Directories")
    connection = Connection.find(identifier) or Connection(identifier=identifier, connector=connector, package="ldap")
    login = {"servers": [{"host": "directory.invalid", "base_dn": BASE}], "login": f"cn=us,{BASE}", "password": "x"}
    bounds = {"allow_changes": True, "allowed_subtrees": [BASE], "allowed_operations": KINDS}
    connection.put_settings(login | bounds | settings)
    connection.save()
    return connection


def disabling(name, **more):
    values = {"before": {"userAccountControl": ["512"]}, "after": {"userAccountControl": ["514"]}}
    return Operation(Action.DISABLE, f"id-{name}", name, f"cn={name},{BASE}", **values | more)


def removal(member, group, **more):
    values = {"before": {"member": [f"cn={member},{BASE}"]}, "after": {"member": []}}
    values["details"] = {"member": f"id-{member}", "member_dn": f"cn={member},{BASE}"}
    return Operation(Action.REMOVE_MEMBER, f"id-{group}", group, f"cn={group},{BASE}", member, **values | more)


def committed_run(line_id="leavers", scope="", author=None):
    text = f"{{format: 1, id: {line_id}, start: in, components: [{{id: in, type: csv_source, path: in.csv}}]}}"
    line = Line.objects.filter(pk=line_id).first() or import_line(LineFile.parse(text.encode()), author).line
    now = timezone.now()
    times = {"started_at": now, "finished_at": now, "committed_at": now}
    return Run.objects.create(
        line=line, revision=line.published, scope=scope, status="succeeded", trigger="command", **times
    )


def plan_of(*operations, run=None, scope="", connection="Corp"):
    """It waits for approval. An operation's record is its member, or else its name."""
    wishes = [
        Wish(each.action, each.entry, each.after, each.member, record=each.member or each.name) for each in operations
    ]
    numbered = [replace(each, wishes=[position]) for position, each in enumerate(operations)]
    run = run or committed_run(scope=scope)
    return store_given(run, Connection.find(connection) or directory(connection), wishes, numbered)


class _Answering(Fulfiller):
    batch_size = 500

    def __init__(self, outcomes):
        self.outcomes = outcomes

    def plan(self, wishes):
        raise NotImplementedError

    def apply(self, operations, keys, *, perhaps_sent):
        for each in operations:
            outcome = self.outcomes.get(each.name, Outcome(Result.DONE, read_back=each.after))
            if isinstance(outcome, Exception):
                raise outcome
            yield outcome

    def close(self):
        pass


def applied(plan, outcomes=None, user=None):
    """Approves it if it waits. `outcomes` has an `Outcome` or an error by name, and the other operations are done."""
    plan.refresh_from_db()
    if plan.state == "waiting":
        review.approve(plan, user, plan.version)
    with patch.object(Access, "fulfiller", lambda access: _Answering(outcomes or {})):
        apply_due(plan.connection)
    plan.refresh_from_db()
    return plan
