"""Which reviewers a user who has signed in is. Nobody can type their own mail address or employee id."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from collectorweb.accounts.people import employee_id_of
from collectorweb.sight import seeing_every_team
from reviews.models import Reviewer, Round


@seeing_every_team()
def reviewers_of(user: User) -> QuerySet[Reviewer]:
    """In the open rounds of any team."""
    if not user.is_active:
        return Reviewer.objects.none()
    is_them = Q(user=user)
    if user.email:
        is_them |= Q(user=None, mail=user.email.lower())
    if employee_id := employee_id_of(user):
        is_them |= Q(identity=employee_id, has_unique_id=True)
    found = Reviewer.objects.filter(is_them, has_left=False, round__state=Round.State.OPEN)
    return found.select_related("round__campaign__owner").order_by("round__due_on", "pk")


def names_of(user: User) -> set[str]:
    """What the ledger may know them as, in lower case."""
    return {name.lower() for name in (user.username, user.email, employee_id_of(user)) if name}


def ids_that_sign_in() -> set[str]:
    """People with one of these need no mail address to be asked."""
    return set(filter(None, map(employee_id_of, User.objects.filter(is_active=True))))
