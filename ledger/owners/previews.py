"""What a silo's rules would do, before they are saved."""

from dataclasses import dataclass

import pyarrow as pa

from ledger.derived.owner_tables import OWNER_LINKS
from ledger.derived.owners import exempt_accounts, numbered_fits
from ledger.derived.store import table_of
from ledger.engine import Engine
from ledger.listing import Reference
from ledger.queries.describing import references_to
from ledger.queries.links import people_of
from ledger.reading import Ledger
from ledger.rules import Rule, RuleSet
from ledger.sql_views import person_has_left

_EXAMPLES = 3


@dataclass(frozen=True)
class RulePreview:
    rule: Rule
    matched: int
    """The accounts that it gives an owner, after the loads, the decisions and the rules before it."""
    ambiguous: int
    """Those that stay without one, and for which it fits several people."""
    agreeing: int
    disagreeing: int
    """Of the accounts that have an owner before its turn: those for which it names the same person, and another."""
    examples: list[tuple[Reference, Reference]]


@dataclass(frozen=True)
class Preview:
    rules: list[RulePreview]
    accounts: int
    by_load: int
    by_rule: int
    by_decision: int
    exempt: int
    unowned: int
    leavers: int
    """The accounts that the rules give to people who have left."""
    reassigned: int
    released: int
    """The accounts that now have an owner, and would get another, or none."""


def fits_table(ledger: Ledger, silo: str, rule: Rule) -> pa.Table:
    return table_of(ledger.recipes.owners.fits_of(silo, rule))


def links_under(ledger: Ledger, silo: str, rule_set: RuleSet) -> pa.Table:
    """`owner_links` as it would be, for the silo's accounts alone."""
    engine = Engine()
    return engine.select(
        OWNER_LINKS,
        stated_owners=ledger.select("FROM stated_owners WHERE silo = $silo", silo=silo),
        known_people=ledger.table("known_people"),
        owner_decisions=ledger.table("owner_decisions"),
        rule_fits=numbered_fits({0: [fits_table(ledger, silo, rule) for rule in rule_set.rules]}),
        exempt_accounts=exempt_accounts(engine, ledger.table("account_records"), {silo: rule_set}),
    )


def preview(ledger: Ledger, silo: str, rule_set: RuleSet) -> Preview:
    links = links_under(ledger, silo, rule_set)
    [totals] = ledger.select(
        f"""
        SELECT count(*) AS accounts,
               count(*) FILTER (tried.linked_by = 'load') AS by_load,
               count(*) FILTER (tried.linked_by = 'rule') AS by_rule,
               count(tried.owner) FILTER (tried.linked_by = 'decision') AS by_decision,
               count(*) FILTER (tried.type = 'exempt') AS exempt,
               count(*) FILTER (tried.type IS NULL) AS unowned,
               count(*) FILTER (tried.linked_by = 'rule' AND {person_has_left(ledger, "tried.owner")}) AS leavers,
               count(*) FILTER (saved.owner <> tried.owner) AS reassigned,
               count(saved.owner) FILTER (tried.owner IS NULL) AS released
        FROM tried JOIN owner_links AS saved USING (node)
        """,
        tried=links,
    ).to_pylist()
    rules = [_of_rule(ledger, silo, links, place, rule) for place, rule in enumerate(rule_set.rules, 1)]
    return Preview(rules, **totals)


def _of_rule(ledger: Ledger, silo: str, links: pa.Table, place: int, rule: Rule) -> RulePreview:
    [counts] = ledger.select(
        f"""
        SELECT count(*) FILTER (place = $place) AS matched,
               count(*) FILTER (type IS NULL AND person IS NULL) AS ambiguous,
               count(*) FILTER (came_first AND person = owner) AS agreeing,
               count(*) FILTER (came_first AND person <> owner) AS disagreeing,
               min([node, person], {_EXAMPLES}) FILTER (place = $place) AS examples
        FROM (SELECT *, type = 'personal' AND coalesce(place, 0) < $place AS came_first FROM tried)
        JOIN fits USING (node)
        """,
        tried=links,
        fits=fits_table(ledger, silo, rule),
        place=place,
    ).to_pylist()
    pairs = counts.pop("examples") or []
    accounts, people = (
        references_to(ledger, (pair[0] for pair in pairs)),
        people_of(ledger, (pair[1] for pair in pairs)),
    )
    return RulePreview(rule, examples=[(accounts[account], people[person]) for account, person in pairs], **counts)
