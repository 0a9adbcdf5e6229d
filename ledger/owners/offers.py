"""Rules that would suit a silo, found by trying the usual ones on its accounts."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from ledger.concepts import Concept
from ledger.derived.store import table_of
from ledger.owners.attributes import LIKE_A_LOGIN, LIKE_A_MAIL, LIKE_A_NAME, LIKE_A_NUMBER, attributes_of
from ledger.owners.previews import fits_table, links_under
from ledger.reading import Ledger
from ledger.rules import MOST_RULES, Comparison, Rule, RuleSet

LOGIN_PATTERNS = (
    "{given_name}.{surname}",
    "{given_name}_{surname}",
    "{given_name}{surname}",
    "{surname}.{given_name}",
    "{given_name:1}.{surname}",
    "{given_name:1}{surname}",
    "{surname}{given_name:1}",
)
_NAMES = ("{given_name} {surname}", "{surname}, {given_name}")
_LEAST_SHARE = 0.05
"""A rule on logins or names that fits fewer of a silo's accounts than this may well fit them by chance."""
_MOST_DISAGREEING = 0.1


def offered_rules(ledger: Ledger, silo: str, rule_set: RuleSet) -> list[Rule]:
    """To follow those of `rule_set`, the surest first. Each matches some account that those before it leave."""
    owners = ledger.select(
        "SELECT node, owner FROM tried WHERE type = 'personal' OR (type IS NULL AND linked_by IS NULL)",
        tried=links_under(ledger, silo, rule_set),
    )
    offered: list[Rule] = []
    for rule, least_share in _candidates(ledger, silo):
        if not owners["owner"].null_count or len(rule_set.rules) + len(offered) == MOST_RULES:
            break
        least = max(1, least_share * len(owners))
        if rule in rule_set.rules or _fitting(ledger, silo, rule) < least:
            continue
        tried = ledger.select(
            "SELECT node, owner, person FROM so_far LEFT JOIN fits USING (node)",
            so_far=owners,
            fits=fits_table(ledger, silo, rule),
        )
        if _is_good(ledger, tried, least):
            offered.append(rule)
            owners = ledger.select("SELECT node, coalesce(owner, person) AS owner FROM tried", tried=tried)
    return offered


def with_offers(ledger: Ledger, silo: str, rule_set: RuleSet) -> RuleSet:
    return replace(rule_set, rules=(*rule_set.rules, *offered_rules(ledger, silo, rule_set)))


def _fitting(ledger: Ledger, silo: str, rule: Rule) -> int:
    """How many accounts have a value that any person has had. That is far quicker to find than who."""
    return len(table_of(ledger.recipes.owners.sharing_a_value(silo, rule)))


def _is_good(ledger: Ledger, tried: pa.Table, least: float) -> bool:
    sql = """SELECT count(person) FILTER (owner IS NULL) AS new, count(*) FILTER (owner = person) AS agreeing,
                    count(*) FILTER (owner <> person) AS disagreeing FROM tried"""
    new, agreeing, disagreeing = ledger.select(sql, tried=tried).to_pylist()[0].values()
    return bool(new and new + agreeing >= least and disagreeing <= _MOST_DISAGREEING * (new + agreeing))


def _candidates(ledger: Ledger, silo: str) -> Iterator[tuple[Rule, float]]:
    """Each with the share of the accounts that it must fit."""
    of_accounts, of_people = attributes_of(ledger, Concept.ACCOUNT, silo), attributes_of(ledger, Concept.IDENTITY)
    numbers = [*filter(LIKE_A_NUMBER.search, of_people), *(["id"] if of_people else [])]
    logins = ["login"] if "login" in of_accounts else ["id"]
    mails = list(filter(LIKE_A_MAIL.search, of_people))
    for compare, ours, theirs, least_share in (
        (Comparison.NUMBER, filter(LIKE_A_NUMBER.search, of_accounts), numbers, 0.0),
        (Comparison.MAIL, [*filter(LIKE_A_MAIL.search, of_accounts), *logins], mails, 0.0),
        (Comparison.TEXT, logins, list(filter(LIKE_A_LOGIN.search, of_people)), 0.0),
    ):
        yield from ((Rule(compare, account, person), least_share) for account in ours for person in theirs)
    if "login" in of_accounts:
        yield from ((Rule(Comparison.NUMBER, "login", number), 0.5) for number in numbers)
    if {"given_name", "surname"} <= set(of_people):
        domain = _usual_domain(ledger, silo, logins[0])
        yield from ((Rule(Comparison.PATTERN, logins[0], pattern + domain), _LEAST_SHARE) for pattern in LOGIN_PATTERNS)
        for name in filter(LIKE_A_NAME.search, of_accounts):
            yield from ((Rule(Comparison.PATTERN, name, pattern), _LEAST_SHARE) for pattern in _NAMES)


def _usual_domain(ledger: Ledger, silo: str, field: str) -> str:
    """Such as `@example.com`, if that is how the silo's logins most often end."""
    sql = f"""SELECT lower(regexp_extract({field}, '@[A-Za-z0-9.-]{{1,100}}$')) AS domain
              FROM account_records WHERE silo = $silo AND {field} IS NOT NULL
              GROUP BY domain ORDER BY count(*) DESC, domain LIMIT 1"""
    return "".join(ledger.select(sql, silo=silo)["domain"].to_pylist())
