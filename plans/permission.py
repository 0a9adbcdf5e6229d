"""Whether the connection, as it is now, lets a plan be applied. No server is contacted."""

from collections.abc import Collection, Mapping

from django.db.models import F

from collectorweb.bounding.sights import seeing_from
from collectorweb.declarations.fields import Kind
from collectorweb.declarations.wording import counted
from connections.access import Access
from connections.errors import AccessError
from connections.fulfilment import Action
from connections.settings.approval import Approval
from connections.settings.bounds import Bounds
from lines.components import component_type
from lines.models import Commit, Line, Revision
from lines.runs.grants import granted_connection
from lines.runs.uses import things_named
from plans.models import Plan


def permitted_access(plan: Plan, kinds: Collection[str], size: int) -> Access:
    """Raises `AccessError`, with a whole message. If only some kinds are forbidden, those are refused one by one."""
    if Line.objects.filter(pk=plan.line_id, archived=True).exists():
        raise AccessError(f'The line "{plan.line_id}" is archived. Restore it first.')
    if _has_lost_its_target(plan):
        raise AccessError(
            f'The line "{plan.line_id}" no longer has a target for "{plan.connection}". '
            "Dismiss what the plan still owes, or put the target back and run the line."
        )
    try:
        called = plan.revisions.exclude(line=plan.line_id).select_related("author")
        plan.refresh_from_db(fields=["author"])
        with seeing_from(plan.line.team_id):
            access = granted_connection(plan.connection, plan.author, called).access()
        package = access.package
        if (package.key, package.system()) != (plan.package, plan.system):
            raise AccessError(
                f"It now leads to {package.system()}, and the plan was made for {plan.system}. "
                "Run the line again, or have an admin change it back."
            )
        refusals = [refusal for kind in kinds if (refusal := _refusal(access, Action(kind)))]
        if refusals and len(refusals) == len(kinds):
            raise refusals[0]
        check_size(size, package.most_operations if isinstance(package, Bounds) else 0)
    except AccessError as error:
        raise AccessError(about_connection(plan, error)) from None
    return access


def about_connection(plan: Plan, error: AccessError) -> str:
    return f'The connection "{plan.connection}": {error}'


def check_size(size: int, most: int) -> None:
    if most and size > most:
        raise AccessError(
            f"It allows {counted(most, 'operation')} in a plan, and this one has {size:,}. "
            "Leave some out, or ask an admin to raise `most_operations`."
        )


def approval_of(access: Access) -> Approval:
    return access.package if isinstance(access.package, Approval) else Approval()


def may_go_unattended(plan: Plan, kinds: Mapping[str, int]) -> bool:
    try:
        return approval_of(permitted_access(plan, kinds, sum(kinds.values()))).lets_go_unattended(kinds)
    except AccessError:
        return False


def _has_lost_its_target(plan: Plan) -> bool:
    """No newer plan would then take its place, however its records change. An undo needs no target."""
    if plan.run_number is None:
        return False
    published = Revision.objects.filter(line=plan.line_id, pk=F("line__published")).exclude(plans=plan).first()
    if published and not _may_plan_for(published, plan.connection):
        return True
    commits = Commit.objects.filter(line=plan.line_id, scope=plan.scope, run__isnull=False)
    last = commits.filter(kind__in=[Commit.Kind.RUN, Commit.Kind.ROLLBACK]).values_list("run", flat=True).last()
    if last is None or last <= plan.run_number:
        return False
    return not Plan.objects.filter(run=last, connection__iexact=plan.connection).exists()


def _may_plan_for(revision: Revision, connection: str) -> bool:
    """Only a run shows what a line that it calls does."""
    return any(
        kind is Kind.LINE or (component_type(settings["type"]).makes_plans and name.lower() == connection.lower())
        for settings in revision.document["components"]
        for kind, name in things_named(settings)
    )


def _refusal(access: Access, action: Action) -> AccessError | None:
    try:
        access.check_fulfillable(action)
    except AccessError as error:
        return error
    return None
