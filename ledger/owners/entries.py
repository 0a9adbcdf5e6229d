"""Saves rules and decisions, for the pages and the API alike."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from collectorweb.declarations.wording import did_you_mean, listed
from collectorweb.errors import Refused
from collectorweb.roles import Role, require_role_for_silo
from collectorweb.sight import seeing_every_team
from ledger.audited import record_owner_entry
from ledger.concepts import Concept
from ledger.keys import normal_key
from ledger.listing import Row
from ledger.models import OwnerEntry
from ledger.owners.attributes import attributes_of
from ledger.queries.overview import silo_names
from ledger.queries.records import NotInLedger
from ledger.reading import Ledger
from ledger.rules import MOST_RULES, Comparison, Rule, RuleSet
from ledger.signals import ledger_changed
from ledger.sql_views import person_has_left

Kind = OwnerEntry.Kind
WITH_AN_OWNER = (Kind.PERSONAL, Kind.SERVICE, Kind.SHARED)
DECISIONS = (*WITH_AN_OWNER, Kind.UNKNOWN, Kind.UNDO)
MOST_ACCOUNTS = 10_000
MOST_EXEMPT_VALUES = 50
LONGEST_REASON = 500
_TRIES = 5


class Overtaken(Refused):
    """Someone else has changed the same rules, or decided on the same account, meanwhile."""


class Named(NamedTuple):
    """An account or a person."""

    silo: str
    id: str


@dataclass(frozen=True)
class Decision:
    kind: str
    accounts: Sequence[Named]
    owner: Named | None = None
    reason: str = ""


def rule_set_of(ledger: Ledger, silo: str) -> RuleSet:
    return ledger.rule_entries[silo].rule_set if silo in ledger.rule_entries else RuleSet()


def check_rules(ledger: Ledger, silo: str, rule_set: RuleSet) -> None:
    """Raises `Refused` or `NotInLedger`. What is saved already may stay, though its attribute has gone."""
    if silo not in silo_names(ledger, Concept.ACCOUNT) and silo not in ledger.rule_entries:
        raise NotInLedger(f'The silo "{silo}" has no accounts.')
    if len(rule_set.rules) > MOST_RULES or len(rule_set.exempt_values) > MOST_EXEMPT_VALUES:
        raise Refused(
            f"A silo may have {MOST_RULES} rules, and {MOST_EXEMPT_VALUES} values that need no owner.", "invalid"
        )
    saved, of_accounts = rule_set_of(ledger, silo), attributes_of(ledger, Concept.ACCOUNT, silo)
    for place, rule in enumerate(rule_set.rules, 1):
        try:
            if rule in rule_set.rules[: place - 1]:
                raise Refused("It repeats an earlier one. Remove it.")
            if not (rule.account and rule.identity):
                raise Refused("Choose the account's attribute, and give the person's attribute or a pattern.")
            if rule not in saved.rules:
                _check_rule(ledger, rule, of_accounts)
        except Refused as error:
            raise Refused(f"Rule {place}: {error}", "invalid") from None
    if "\0" in "".join([silo, *rule_set.exempt_values, *(rule.identity for rule in rule_set.rules)]):
        raise Refused("The rules have a NUL character, which cannot be stored.", "invalid")
    if any("," in value for value in rule_set.exempt_values):
        raise Refused("A value that needs no owner cannot have a comma. Let the line set an attribute.", "invalid")
    if rule_set.exempt_by not in ("", RuleSet.exempt_by, saved.exempt_by):
        _require(rule_set.exempt_by, of_accounts, "account of the silo")


def _check_rule(ledger: Ledger, rule: Rule, of_accounts: list[str]) -> None:
    if rule.identity_silo and rule.identity_silo not in silo_names(ledger, Concept.IDENTITY):
        raise Refused(f'The silo "{rule.identity_silo}" has no identities.')
    _require(rule.account, of_accounts, "account of the silo")
    if "{" in rule.identity and rule.compare is not Comparison.PATTERN:
        raise Refused(f'That looks like a pattern. Choose "{Comparison.PATTERN.words}".')
    of_people = attributes_of(ledger, Concept.IDENTITY, rule.identity_silo)
    for name in rule.attributes(Concept.IDENTITY):
        _require(name, of_people, "person")


def _require(name: str, known: list[str], record: str) -> None:
    if name not in known:
        hint = did_you_mean(name, known) or (f" They have {listed(known)}." if known else " Load some first.")
        raise Refused(f'No {record} has a value for "{name}".{hint}', "invalid")


def save_rules(user: User, rule_sets: dict[str, RuleSet], seen: int | None = None) -> list[OwnerEntry]:
    """By silo. `seen` is the `last_owner_number` when the user saw the rules. Unchanged rules get no entry."""
    ledger = Ledger.at()
    for silo, rule_set in rule_sets.items():
        check_rules(ledger, silo, rule_set)
    changed = {silo: rule_set for silo, rule_set in rule_sets.items() if rule_set != rule_set_of(ledger, silo)}
    return store_rules(user, changed, seen)


def store_rules(user: User | None, changed: dict[str, RuleSet], seen: int | None = None) -> list[OwnerEntry]:
    """Without asking the ledger, which may not have had its first load yet. None is the command line."""

    def refuse_if_overtaken(later: OwnerEntry) -> None:
        if later.kind == Kind.RULES and later.silo in changed:
            changed_by = f'{later.author_name} has changed the rules of "{later.silo}" since you saw them'
            raise Overtaken(f"{changed_by}. Look at theirs before you replace them.")

    entries = [OwnerEntry(kind=Kind.RULES, silo=silo, rules=rule_set.to_data()) for silo, rule_set in changed.items()]
    return _append(user, entries, seen, refuse_if_overtaken)


def decide(user: User, decisions: Sequence[Decision], seen: int | None = None) -> list[OwnerEntry]:
    """Stores all or none, with an entry for each decision and silo. `seen` is as for `save_rules`."""
    if not 0 < sum(len(decision.accounts) for decision in decisions) <= MOST_ACCOUNTS:
        raise Refused(f"Choose 1 to {MOST_ACCOUNTS:,} accounts.", "invalid")
    ledger = Ledger.at()
    entries = [entry for decision in decisions for entry in _entries(ledger, decision)]
    chosen = {(entry.silo, normal_key(key)) for entry in entries for key in entry.accounts}

    def refuse_if_overtaken(later: OwnerEntry) -> None:
        if key := next((key for key in later.accounts if (later.silo, normal_key(key)) in chosen), None):
            raise Overtaken(
                f'{later.author_name} has decided on "{key}" since you saw it. Nothing was changed: look again.'
            )

    return _append(user, entries, seen, refuse_if_overtaken)


def _entries(ledger: Ledger, decision: Decision) -> Iterator[OwnerEntry]:
    if decision.kind not in DECISIONS:
        raise Refused("Choose what kind of account it is.", "invalid")
    if len(decision.reason) > LONGEST_REASON or "\0" in decision.reason:
        raise Refused(f"The reason may have up to {LONGEST_REASON} characters, and no NUL.", "invalid")
    if (decision.kind in WITH_AN_OWNER) != bool(decision.owner):
        raise Refused("This decision takes no owner." if decision.owner else "Name the owner.", "invalid")
    owner = _person(ledger, decision.owner, decision.kind) if decision.owner else Named("", "")
    by_silo: dict[str, dict[str, str | None]] = defaultdict(dict)
    for account in _accounts(ledger, decision.accounts):
        if decision.kind != Kind.UNDO or account["is_decided"]:
            by_silo[account["silo"]][account["id"]] = account["identity"]
    if not by_silo:
        raise Refused("There is no decision to undo.")
    for silo, accounts in by_silo.items():
        about = {"owner_silo": owner.silo, "owner_id": owner.id, "reason": decision.reason}
        yield OwnerEntry(kind=decision.kind, silo=silo, accounts=accounts, **about)


def _person(ledger: Ledger, person: Named, kind: str) -> Named:
    found = ledger.select(
        f"""SELECT id, label, {person_has_left(ledger, "node")} AS has_left
            FROM known_people WHERE silo = $silo AND id_key = $key""",
        silo=person.silo,
        key=normal_key(person.id),
    ).to_pylist()
    if not found:
        raise NotInLedger(f'The silo "{person.silo}" has no identity "{person.id}".')
    if found[0]["has_left"] and kind != Kind.PERSONAL:
        raise Refused(f"{found[0]['label']} has left, and so cannot answer for a {kind} account. Name someone else.")
    return Named(person.silo, found[0]["id"])


def _accounts(ledger: Ledger, accounts: Sequence[Named]) -> list[Row]:
    silos, keys = [item.silo for item in accounts], [normal_key(item.id) for item in accounts]
    found: list[Row] = ledger.select(
        """
        SELECT chosen.silo, chosen.id_key, account.id, stated.identity, decision.entry IS NOT NULL AS is_decided
        FROM chosen
        LEFT JOIN account_records AS account USING (silo, id_key)
        LEFT JOIN stated_owners AS stated USING (silo, id_key)
        LEFT JOIN decisions AS decision USING (silo, id_key)
        """,
        chosen=pa.table({"silo": pa.array(silos, pa.string()), "id_key": pa.array(keys, pa.string())}),
        decisions=ledger.table("owner_decisions"),
    ).to_pylist()
    for row in found:
        if row["id"] is None:
            raise NotInLedger(f'The silo "{row["silo"]}" has no account "{row["id_key"]}". Nothing was changed.')
        if "\0" in f"{row['silo']}{row['id']}{row['identity']}":
            raise Refused(f"The account {row['id']!r} has a NUL character, which cannot be stored. Correct its line.")
    return found


@seeing_every_team()  # The numbers count everyone's entries.
def _append(
    user: User | None, entries: list[OwnerEntry], seen: int | None, refuse_if_overtaken: Callable[[OwnerEntry], None]
) -> list[OwnerEntry]:
    for silo in {entry.silo for entry in entries}:
        is_of_rules = entries[0].kind == Kind.RULES
        require_role_for_silo(user, silo, Role.EDITOR if is_of_rules else Role.REVIEWER)
    for _ in range(_TRIES if entries else 0):
        with suppress(IntegrityError), transaction.atomic():  # Someone else has taken the next number.
            last = OwnerEntry.objects.defer("accounts").last()
            for later in OwnerEntry.objects.filter(number__gt=seen) if seen is not None else ():
                refuse_if_overtaken(later)
            now = max(timezone.now(), last.at) if last else timezone.now()
            for number, entry in enumerate(entries, last.number + 1 if last else 1):
                entry.number, entry.at, entry.author = number, now, user
            OwnerEntry.objects.bulk_create(entries)
            for entry in entries:
                record_owner_entry(entry)
            transaction.on_commit(lambda: ledger_changed.send_robust(None, commit=None))
            return entries
    if entries:
        raise Refused("Others are saving at the same moment. Try again.", "busy")
    return []
