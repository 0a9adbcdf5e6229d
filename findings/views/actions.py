"""What people can do to findings, one or many. Marking one as fixed is not among it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q

from collectorweb.models import Silo
from collectorweb.roles import ACTING_ROLES, Role, require_role_for_silo, roles_of
from findings import acting, forms
from findings.fixing.handing import hand_over, why_not_fix
from findings.models import UNDER_WAY, Check, Finding, State
from findings.models.findings import UNRESOLVED, FindingQuerySet
from findings.reports.filters import handed_over


@dataclass(frozen=True, kw_only=True)
class Action:
    name: str
    """Its page is `finding_NAME`."""
    label: str
    roles: frozenset[Role]
    states: tuple[State, ...] = UNRESOLVED
    only: Q | None = None
    """What a finding in one of the `states` must be besides."""
    obstacle: Callable[[Check], str] | None = None
    """Says why it cannot be done to a check's findings, if so."""
    form: type[forms.ActionForm]
    perform: Callable[[User, FindingQuerySet, Mapping[str, Any]], int]
    """Takes the form's values, and gives the number of findings that it changed."""
    effect: str
    applies_to: str = "open or waived"
    done: str
    """The message afterwards, with `{}` for the findings."""

    def require_role(self, user: User, findings: FindingQuerySet) -> None:
        """In the team of every one of these. Raises `PermissionDenied`."""
        for silo in findings.order_by().values_list("silo", flat=True).distinct() if Silo.objects.exists() else [""]:
            require_role_for_silo(user, silo, *self.roles)

    def among(self, findings: FindingQuerySet) -> FindingQuerySet:
        return findings.filter(self.only or Q(), state__in=self.states)


_REVIEWERS = frozenset({Role.REVIEWER})

_ALL = [
    Action(
        name="fix",
        label="Fix",
        roles=frozenset({Role.REVIEWER, Role.EDITOR}),
        states=(State.OPEN,),
        only=Q(not_checked="") & ~handed_over(*UNDER_WAY),
        obstacle=why_not_fix,
        form=forms.ActionForm,
        perform=lambda user, found, given: sum(fix.handovers.count() for fix in hand_over(user, found)),
        effect="The line runs at once, and makes a plan or tickets of the findings. "
        "Each stays open until a later load shows it fixed.",
        applies_to="open, shown by the data, and not being fixed already",
        done="Handed {} to be fixed.",
    ),
    Action(
        name="waive",
        label="Waive",
        roles=_REVIEWERS,
        form=forms.WaiveForm,
        perform=lambda user, found, given: acting.waive(user, found, given["reason"], given["until"], given["seen_at"]),
        effect="A waiver covers the facts as they are now. If they get worse, the finding is open again at once.",
        done="Waived {}.",
    ),
    Action(
        name="end_waiver",
        label="End the waiver",
        roles=_REVIEWERS,
        states=(State.WAIVED,),
        form=forms.EndWaiverForm,
        perform=lambda user, found, given: acting.end_waivers(user, found, given["reason"]),
        effect="Each finding is open again, and its history keeps the waiver.",
        applies_to="waived",
        done="Ended the waiver of {}.",
    ),
    Action(
        name="assign",
        label="Assign",
        roles=ACTING_ROLES,
        form=forms.AssignForm,
        perform=lambda user, found, given: acting.assign(user, found, given["owner"]),
        effect="The owner has each open finding in their inbox.",
        done="Changed the owner of {}.",
    ),
    Action(
        name="due",
        label="Set the due date",
        roles=_REVIEWERS,
        form=forms.DueForm,
        perform=lambda user, found, given: acting.set_due(user, found, given["due_on"], given["reason"]),
        effect="After that day, an open finding is overdue. Its history keeps the earlier date.",
        done="Changed the due date of {}.",
    ),
    Action(
        name="comment",
        label="Comment",
        roles=ACTING_ROLES,
        states=tuple(State),
        form=forms.CommentForm,
        perform=lambda user, found, given: acting.comment(user, found, given["text"]),
        effect="A comment becomes part of each finding's history, and cannot be changed.",
        done="Commented on {}.",
    ),
    Action(
        name="withdraw",
        label="Withdraw",
        roles=frozenset({Role.EDITOR}),
        only=~Q(not_checked=""),
        form=forms.WithdrawForm,
        perform=lambda user, found, given: acting.withdraw(user, found, given["reason"]),
        effect="This is for data that will never be loaded again. A withdrawn finding does not count as fixed, "
        "and is open again if the data shows it.",
        applies_to="marked as not checked",
        done="Withdrew {}.",
    ),
]
ACTIONS = {action.name: action for action in _ALL}

_NAMES_IN_A_LIST = {
    "waived": "end_waiver waive assign due comment",
    "unresolved": "fix waive end_waiver assign due comment",
    "all": "fix waive end_waiver assign due comment",
    "not_checked": "waive assign due comment withdraw",
    "fixed": "comment",
    "withdrawn": "comment",
}


def offered_in_a_list(user: User, state: str) -> list[Action]:
    names, roles = _NAMES_IN_A_LIST.get(state, "fix waive assign due comment").split(), roles_of(user)
    return [ACTIONS[name] for name in names if ACTIONS[name].roles & roles]


def offered_for(user: User, finding: Finding) -> list[Action]:
    roles, itself = roles_of(user), Finding.objects.filter(pk=finding.pk)
    return [action for action in _ALL if action.roles & roles and action.among(itself).exists()]
