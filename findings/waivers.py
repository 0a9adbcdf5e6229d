"""When a waiver no longer covers a finding: its last day has passed, or the facts are worse than those waived."""

import json
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from findings.declaration import Worse
from findings.history import Changes
from findings.models import Check, Finding, State

_USUAL: dict[str, Worse] = {"access": "more", "path": "never", "severity": "never"}
_IDENTIFIES_ACCESS = ("account_silo", "account", "kind", "silo", "id")


def end_of(until: date) -> datetime:
    return timezone.make_aware(datetime.combine(until + timedelta(days=1), time.min))


def end_expired(now: datetime) -> None:
    """Each event is dated when its waiver ended, however much later this is noticed."""
    expired = Finding.objects.filter(state=State.WAIVED, waiver__until__lt=timezone.localdate(now))
    for check in Check.objects.filter(pk__in=expired.values("of_check")):
        with transaction.atomic():
            check.lock()
            changes = Changes(now)
            for number, until in expired.filter(of_check=check).values_list("pk", "waiver__until"):
                changes.end_waiver(number, f"Its last day was {until}.", at=end_of(until))
            changes.write()


def worse_columns(waived: Mapping[str, Any], facts: Mapping[str, Any], rules: Mapping[str, Worse]) -> list[str]:
    """A column that an edit of the check has added or removed does not count."""
    rules = _USUAL | dict(rules)
    return [
        name
        for name, value in facts.items()
        if name in waived and value != waived[name] and _is_worse(waived[name], value, rules.get(name, "different"))
    ]


def _is_worse(before: Any, now: Any, rule: Worse) -> bool:
    if rule in ("never", "different"):
        return rule == "different"
    if rule == "more":
        return not _items(now) <= _items(before)
    low, high = (before, now) if rule == "higher" else (now, before)
    if low is None or high is None:
        return low is None  # No value is lower than any.
    try:
        return bool(_ordered(low) < _ordered(high))
    except TypeError:
        return True


def _items(value: Any) -> set[str]:
    """Access is the same by whatever name and path."""
    items = value if isinstance(value, list) else [] if value is None else [value]
    return {
        json.dumps([item.get(name) for name in _IDENTIFIES_ACCESS])
        if isinstance(item, dict) and "account" in item and ("id" in item or "account_silo" in item)
        else json.dumps(item, sort_keys=True)
        for item in items
    }


def _ordered(value: Any) -> Any:
    try:
        return datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return value
