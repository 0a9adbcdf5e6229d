"""Flags stay open, also after the sign-off, until someone clears them."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from collectorweb.errors import Refused
from lines.models import Run
from lines.models.review import Clearing, Decision


def open_flags() -> QuerySet[Decision]:
    """Those that are neither cleared, nor replaced by a later decision on the same subject."""
    same = Q(row=OuterRef("row")) | Q(row=None, pattern=OuterRef("pattern"))
    later = Decision.objects.filter(same, change_set=OuterRef("change_set"), pk__gt=OuterRef("pk"))
    flags = Decision.objects.filter(~Exists(later), verdict=Decision.Verdict.FLAGGED, clearing=None)
    return flags.select_related("author", "change_set__run__line").order_by("-pk")


@transaction.atomic
def clear(flag: Decision, author: User, comment: str) -> Clearing:
    if not comment:
        raise Refused("Say how the flag was settled. It is kept with the run.")
    Run.objects.select_for_update(no_key=True).get(pk=flag.change_set.run_id)
    if cleared := Clearing.objects.filter(flag=flag).first():
        raise Refused(f"{cleared.author} has already cleared this flag: {cleared.comment}")
    if not open_flags().filter(pk=flag.pk).exists():
        raise Refused("This flag is no longer open: a later decision has replaced it.")
    return Clearing.objects.create(flag=flag, author=author, comment=comment)
