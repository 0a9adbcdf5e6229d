"""A finding about all of a person's accounts also goes when an account only changes hands. That is no fix."""

from collections import defaultdict
from collections.abc import Iterator

from findings.declaration import CheckDefinition
from findings.querying.owners import Name, nobodys_among
from findings.querying.rows import Answer, Found
from ledger.reading import Ledger

_NAMES_THE_HOLDER = {"about", "silo", "id", "identity_silo", "identity"}


def is_by_holder(definition: CheckDefinition) -> bool:
    """Whether a person identifies its findings."""
    return definition.about == "identity" or "identity" in definition.key


def passed_on(definition: CheckDefinition, gone: dict[str, Found], new: Answer, keys: set[str]) -> set[str]:
    """Those of `gone` whose whole access is in one of these `keys` of the new answer."""

    def holdings(found: Found) -> tuple[str, set[tuple[str, str, str]]]:
        rest_of_key = repr([found.facts[name] for name in definition.key if name not in _NAMES_THE_HOLDER])
        own = {("account", found.silo, found.record_id)} if found.concept == "account" else set()
        return rest_of_key, found.subjects() | own

    by_account = defaultdict(list)
    for found in map(new.__getitem__, keys):
        rest_of_key, held = holdings(found)
        for account in _accounts_of(found):
            by_account[rest_of_key, account].append(held)
    passed = set()
    for key, found in gone.items():
        rest_of_key, held = holdings(found)
        if (accounts := _accounts_of(found)) and any(held <= other for other in by_account[rest_of_key, min(accounts)]):
            passed.add(key)
    return passed


def unlinked(gone: dict[str, Found], before: Ledger, now: Ledger) -> Iterator[tuple[str, str]]:
    """Those of which an enabled account has become nobody's, each with a sentence that says so."""
    accounts = {key: _accounts_of(found) for key, found in gone.items()}
    lost = nobodys_among(now, set().union(*accounts.values()))
    lost -= nobodys_among(before, lost)
    for key, own in accounts.items():
        if own & lost:
            silo, name = min(own & lost)
            yield key, f'The account "{name}" in "{silo}" is nobody\'s now, and still enabled. Say whose it is.'


def _accounts_of(found: Found) -> set[Name]:
    """Those of its `access`."""
    held = filter(None, found.facts.get("access") or ())
    return {(str(each.get("account_silo")), str(each["account"])) for each in held if each.get("account")}
