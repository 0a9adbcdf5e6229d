"""Which reviewers a user who has signed in is. Nobody can type their own mail address or employee id."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from collectorweb.sight import seeing_every_team
from reviews.models import Reviewer, Round


@seeing_every_team()
def reviewers_of(user: User) -> QuerySet[Reviewer]:
    """In the open rounds of any team. An address that two active users have is neither's."""
    if not user.is_active:
        return Reviewer.objects.none()
    is_them = Q(user=user)
    if user.email and not User.objects.filter(email__iexact=user.email, is_active=True).exclude(pk=user.pk).exists():
        is_them |= Q(user=None, mail=user.email.lower())
    found = Reviewer.objects.filter(is_them, has_left=False, round__state=Round.State.OPEN)
    return found.select_related("round__campaign__owner").order_by("round__due_on", "pk")


def names_of(user: User) -> set[str]:
    """What the ledger may know them as, in lower case."""
    return {name.lower() for name in (user.username, user.email) if name}
