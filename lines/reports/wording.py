"""Runs and comparisons in the words of someone who has never seen the line's drawing."""

import re
from datetime import datetime

from django.utils import timezone
from django.utils.dateformat import format as format_date

from lines.models import ChangeSet, Run

_DAYS_BY_NAME = 6
_PLAINER = {
    r"delete the whole base of ([\d,]+ records?)": r"delete everything: the \1 that there were before",
    r"% of the base of ([\d,]+)": r"% of the \1 that there were before",
    r"^Its base was stored by": "It was compared with records that were stored by",
    r"The base does not roll, so this lasts until it is cleared": "This lasts until an editor clears those records",
}


def component_name(run: Run, path: str) -> str:
    """The name that the editor gave it, as it was in that run, or else its id."""
    return next((item["name"] for item in run.components if item["path"] == path and item["name"]), path)


def path_name(run: Run, path: str) -> str:
    """A comparison that is no component's own, such as `ledger/account`, reads "Ledger: account"."""
    if any(item["path"] == path for item in run.components):
        return component_name(run, path)
    return ": ".join(path.split("/")).capitalize()


def comparison_name(change_set: ChangeSet) -> str:
    name, scopes = path_name(change_set.run, change_set.path), " / ".join(filter(None, change_set.scopes))
    return f"{name} ({scopes})" if scopes else name


def plain_reason(reason: str) -> str:
    """The brake's reason is stored in the words of the commands and the API."""
    for pattern, plainer in _PLAINER.items():
        reason = re.sub(pattern, plainer, reason)
    return reason


def compared_with(change_set: ChangeSet, name_the_file: bool = True) -> str:
    """Such as "Tuesday's file (hr.csv, 22 December 2026)". It is empty if there was nothing to compare with."""
    if (base := change_set.base) is None:
        return ""
    earlier = Run.objects.filter(change_sets__next_base=base).only("inputs", "queued_at").first()
    if earlier is None:
        return f"the records as they were on {_day(base.created_at)}"
    then, now = (timezone.localtime(run.queued_at) for run in (earlier, change_set.run))
    what = "data" if not earlier.inputs else "file" if len(earlier.inputs) == 1 else "files"
    names = [earlier.inputs[0]["name"]] if name_the_file and what == "file" else []
    days = (now.date() - then.date()).days
    if 0 < days <= _DAYS_BY_NAME:
        return f"{format_date(then, 'l')}'s {what} ({', '.join([*names, _day(then)])})"
    when = _day(then) if days else f"{_day(then)} at {then:%H:%M}"
    return f"the {what} of {when}{f' ({names[0]})' if names else ''}"


def _day(moment: datetime) -> str:
    return format_date(timezone.localtime(moment), "j F Y")
