"""Reads what the pages on owners send. A silo and an id travel as one JSON text, as either may hold any character."""

import json
from itertools import zip_longest

from django.http import QueryDict

from collectorweb.errors import Refused
from ledger.owners.entries import Named
from ledger.rules import Comparison, Rule, RuleSet

_DAMAGED = "The form is not as the page gave it. Load the page again."


def seen_in(form: QueryDict) -> int:
    text = form.get("seen", "")
    if not text.isdecimal() or len(text) > 9:
        raise Refused(_DAMAGED, "invalid")
    return int(text)


def names_in(text: str, count: int = 1) -> list[Named]:
    """Reads what the template tag `packed` wrote of so many records."""
    try:
        parts = json.loads(text)
    except (ValueError, RecursionError):
        parts = None
    if not isinstance(parts, list) or len(parts) != 2 * count or not all(isinstance(part, str) for part in parts):
        raise Refused(_DAMAGED, "invalid")
    return [Named(silo, key) for silo, key in zip(parts[::2], parts[1::2], strict=True)]


def rules_as_text(silo: str, rule_set: RuleSet) -> str:
    return json.dumps([silo, rule_set.to_data()])


def rules_in_text(text: str) -> tuple[str, RuleSet]:
    try:
        silo, data = json.loads(text)
        rule_set = RuleSet.from_data(data)
        texts = [silo, rule_set.exempt_by, *rule_set.exempt_values]
        texts += [part for rule in rule_set.rules for part in (rule.account, rule.identity, rule.identity_silo)]
        if all(isinstance(part, str) for part in texts):
            return silo, rule_set
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise Refused(_DAMAGED, "invalid")


def typed_rules(form: QueryDict) -> list[Rule]:
    """One for each row of the editor, also for an empty one."""
    columns = (form.getlist(name) for name in ("compare", "account", "identity", "identity_silo"))
    try:
        return [
            Rule(Comparison(compare), account, identity.strip(), silo)
            for compare, account, identity, silo in zip_longest(*columns, fillvalue="")
        ]
    except ValueError:
        raise Refused(_DAMAGED, "invalid") from None
