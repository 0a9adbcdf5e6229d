"""What the tables of rules and decisions are made from, for a whole day."""

from collections.abc import Callable
from dataclasses import astuple

import pyarrow as pa

from ledger.concepts import Concept
from ledger.days import Day
from ledger.derived import fits, owners
from ledger.derived.past import no_past
from ledger.derived.store import Recipe, derived, table_of
from ledger.engine import Engine
from ledger.models import OwnerEntry
from ledger.rules import Rule

_FORM = 1
"""Raise it when a rule comes to fit other people, so that earlier files are no longer asked for."""
_POPULATION = ("account_records", "stated_owners", "identity_rows", "known_people", "account_past", "identity_past")

OWNER_INPUTS = {
    "rule_fits": (Concept.ACCOUNT, Concept.IDENTITY),
    "owner_decisions": (Concept.ACCOUNT,),
    "exempt_accounts": (Concept.ACCOUNT,),
    "owner_entries": (),
}
"""Each with the concepts that it rests on. `OwnerRecipes` has a method of each name."""


class OwnerRecipes:
    def __init__(self, day: Day, recipe_of: Callable[[str], Recipe]) -> None:
        self._day = day
        self._recipe_of = recipe_of

    def population(self) -> fits.Population:
        accounts, stated, *others = (table_of(self._recipe_of(name)) for name in _POPULATION)
        return fits.Population(accounts.append_column("identity", stated["identity"]), *others)

    def fits_of(self, silo: str, rule: Rule) -> Recipe:
        """For any rule, so a preview leaves nothing to be done when the rule is saved."""
        return self._tried(fits.fits_of, silo, rule)

    def sharing_a_value(self, silo: str, rule: Rule) -> Recipe:
        return self._tried(fits.sharing_a_value, silo, rule)

    def _tried(self, select: Callable[[Engine, Rule, str, fits.Population], pa.Table], silo: str, rule: Rule) -> Recipe:
        parts, name = [self._recipe_of(name) for name in _POPULATION], [select.__name__, _FORM, silo, astuple(rule)]
        return derived(name, parts, lambda: select(Engine(), rule, silo, self.population()))

    def values_of_people(self, rule: Rule) -> Recipe:
        parts = [self._recipe_of(name) for name in ("identity_rows", "identity_past")]
        name = ["values", _FORM, rule.compare, rule.identity]
        return derived(name, parts, lambda: fits.values_of_people(Engine(), rule, *map(table_of, parts)))

    def saved_fits(self) -> dict[int, list[Recipe]]:
        entries = self._day.rule_entries.items()
        return {entry.number: [self.fits_of(silo, rule) for rule in entry.rule_set.rules] for silo, entry in entries}

    def rule_fits(self) -> Recipe:
        saved = self.saved_fits()

        def make() -> pa.Table:
            return owners.numbered_fits({entry: list(map(table_of, recipes)) for entry, recipes in saved.items()})

        parts = [recipe for recipes in saved.values() for recipe in recipes]
        return derived(["rule fits", [(entry, len(saved[entry])) for entry in saved]], parts, make, stored=False)

    def decision_rows(self) -> Recipe:
        decisions = self._day.owner_log.exclude(kind=OwnerEntry.Kind.RULES)
        return derived(["decisions", self._day.owner_state], [], lambda: owners.decision_rows(decisions), stored=False)

    def owner_decisions(self) -> Recipe:
        past = self._recipe_of("account_past") if self._day.has_owner_entries else no_past(Concept.ACCOUNT)
        parts = [self.decision_rows(), past]
        return derived(["last"], parts, lambda: owners.last_decisions(Engine(), *map(table_of, parts)), stored=False)

    def exempt_accounts(self) -> Recipe:
        accounts = self._recipe_of("account_records")
        rule_sets = {silo: entry.rule_set for silo, entry in self._day.rule_entries.items()}

        def make() -> pa.Table:
            return owners.exempt_accounts(Engine(), table_of(accounts), rule_sets)

        return derived(
            ["exempt", [(silo, item.to_data()) for silo, item in rule_sets.items()]], [accounts], make, stored=False
        )

    def owner_entries(self) -> Recipe:
        entries = self._day.owner_log.select_related("author").defer("accounts")
        return derived(["entries", self._day.owner_state], [], lambda: owners.entry_rows(entries), stored=False)
