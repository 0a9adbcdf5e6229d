"""The wording of a reviewer's page, a round's state, and the inbox's section."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django import template
from django.contrib.auth.models import User
from django.utils import timezone

from findings.templatetags.findings import badge
from reviews.models import Campaign, Round
from reviews.views import waiting

if TYPE_CHECKING:
    from reviews.describing import Item
    from reviews.desk import Question

register = template.Library()

_ICONS = {
    "revoked": "arrow-counterclockwise",
    "left": "box-arrow-right",
    "finding": "exclamation-triangle",
    "privileged": "key",
    "moved": "signpost-split",
    "new": "plus-circle",
    "rare": "person-exclamation",
    "unused": "moon",
}


@register.filter
def icon_of_reason(kind: str) -> str:
    return _ICONS.get(kind, "info-circle")


@register.filter
def part_id(number: int, kind: str) -> str:
    return f"{kind}-{number}"


@register.filter
def digest(part: "Question | Item") -> str:
    """Tells the page's script whether what it shows has changed."""
    return hashlib.sha256(repr(part).encode()).hexdigest()[:16]


@register.simple_tag
def some_of(names: Sequence[str], count: int = 0, most: int = 12) -> str:
    """`count` is how many there are, if `names` are only the first."""
    shown, more = list(names[:most]), max(count, len(names)) - len(names[:most])
    *first, last = [*shown, f"{more:,} more"] if more else shown or [""]
    return f"{', '.join(first)} and {last}" if first else last


@register.filter
def quoted(names: Sequence[str]) -> str:
    """The name of a group or a permission can read like a part of the sentence around it."""
    return some_of([f"“{name}”" for name in names])


@register.filter
def effect_of_revoking(item: "Item") -> str:
    """Which memberships have to go, and what else goes with them. Empty if it is only the access itself."""
    if item.direct:
        return f"Revoking also takes away {quoted(item.also)}." if item.also else ""
    who, subject = ("them", "They") if item.person else ("the account", "It")
    groups = [way.name for way in item.ways if way.kind == "group"]
    steps = [f"takes {who} out of the group{'s' * (len(groups) > 1)} {quoted(groups)}"] if groups else []
    steps += [f"takes away “{way.name}”" for way in item.ways if way.kind != "group"]
    others = [name for name in item.also if name not in {way.name for way in item.ways}]
    return f"Revoking {some_of(steps)}." + (f" {subject} would also lose {quoted(others)}." if others else "")


@register.simple_tag
def round_state(campaign: Campaign, round: Round | None) -> str:
    if round is None:
        return badge("secondary", "Draft")
    if round.is_open and campaign.paused:
        return badge("warning", "Paused")
    if round.is_open:
        return badge("danger", "Overdue") if timezone.localdate() > round.due_on else badge("primary", "Under way")
    return badge("danger" if round.state == Round.State.FAILED else "secondary", round.get_state_display().capitalize())


@register.simple_tag
def reviews_in_the_inbox(user: User) -> dict[str, Any]:
    to_answer = [(reviewer, counts) for reviewer, counts in waiting.reviews_of(user) if not counts or counts.open]
    return {"to_answer": to_answer, "owned": waiting.campaigns_in_trouble(user)}
