"""The people whose an account in the queue might be, each with the reasons."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

import duckdb
import pyarrow as pa
from django.utils import timezone

from ledger.concepts import Concept
from ledger.derived.comparable import simplified
from ledger.derived.store import derived, table_of
from ledger.engine import node_table
from ledger.listing import Reference, Row
from ledger.owners.attributes import LIKE_A_MAIL, LIKE_A_NAME, LIKE_A_NUMBER
from ledger.queries.describing import records_of
from ledger.queries.links import entries_numbered, people_of
from ledger.queries.search import matches
from ledger.reading import Ledger
from ledger.sql_views import person_has_left

MOST_SUGGESTIONS = 3
_MOST_ALIKE = 5
"""A likeness that more people share is no hint."""
_MOST_WORDS = 8
_MOST_CHOICES = 30
_LIKENESSES = {
    "number": (8, "their number"),
    "mail": (8, "their mail address"),
    "name": (5, "their name"),
    "mailbox": (4, "the start of their mail address"),
    "initial": (3, "their name, with an initial"),
    "surname": (1, "their surname"),
}
"""With the weight of each."""
_OF_A_RULE, _OF_A_DECISION, _OF_ANOTHER_ACCOUNT = 10, 12, 4


class Suggestion(TypedDict):
    person: Reference
    has_left: bool
    about: str
    """What tells namesakes apart: the id, the organisation and the mail address."""
    reasons: list[str]
    weight: int


class _Hint(NamedTuple):
    account: int
    person: int
    weight: int
    reason: str


def suggestions_for(ledger: Ledger, accounts: Sequence[int]) -> dict[int, list[Suggestion]]:
    """The likeliest first."""
    chosen = node_table(accounts)
    hints = [*_by_decisions(ledger, chosen), *_by_rules(ledger, chosen), *_by_likeness(ledger, accounts)]
    hints += _by_other_accounts(ledger, chosen)
    found: dict[int, dict[int, dict[str, int]]] = {account: defaultdict(dict) for account in accounts}
    overruled = _overruled(ledger, chosen)
    for hint in hints:
        if (hint.account, hint.person) not in overruled:
            found[hint.account][hint.person][hint.reason] = hint.weight
    best = {
        account: _likeliest({person: sum(reasons.values()) for person, reasons in people.items()})
        for account, people in found.items()
    }
    described = described_people(ledger, {person for people in best.values() for person in people})
    return {
        account: [_with_reasons(described[person], found[account][person]) for person in people]
        for account, people in best.items()
    }


def _likeliest(weights: dict[int, int]) -> list[int]:
    """Beside a good suggestion, those with only the same surname are noise."""
    worthy = (person for person, weight in weights.items() if 3 * weight >= max(weights.values()))
    return sorted(worthy, key=lambda person: (-weights[person], person))[:MOST_SUGGESTIONS]


def has_a_favourite(suggestions: list[Suggestion]) -> bool:
    """Whether the first is better than the second, and than a surname, and so may be taken with many others."""
    first, second, *_ = [*(item["weight"] for item in suggestions), 0, 0]
    return first > second and first >= _LIKENESSES["initial"][0]


def _with_reasons(suggestion: Suggestion, weights: dict[str, int]) -> Suggestion:
    return suggestion | {"reasons": list(weights), "weight": sum(weights.values())}


def people_called(ledger: Ledger, text: str) -> tuple[list[Suggestion], bool]:
    """Those who have each word in a name, id or attribute, and whether it is the whole name, id or mail of each."""
    found = matches(ledger, text, [Concept.IDENTITY])
    sql = "SELECT node, distance FROM found QUALIFY distance = 0 OR min(distance) OVER () > 0 ORDER BY distance, names"
    rows = ledger.select(f"{sql} LIMIT {_MOST_CHOICES}", found=found).to_pylist() if found else []
    described = described_people(ledger, {row["node"] for row in rows})
    people, wanted = [described[row["node"]] for row in rows], text.strip().casefold()
    known_as = ([item["person"]["name"], *item["about"].split(", ")] for item in people)
    return people, all(wanted in map(str.casefold, names) for names in known_as)


def described_people(ledger: Ledger, nodes: set[int]) -> dict[int, Suggestion]:
    """With no reasons."""
    left = ledger.select(f"FROM chosen WHERE {person_has_left(ledger, 'node')}", chosen=node_table(nodes))
    leavers, records = set(left["node"].to_pylist()), records_of(ledger, Concept.IDENTITY, (n for n in nodes if n > 0))
    found = {}
    for node, person in people_of(ledger, nodes).items():
        record = records.get(node, {})
        about = [person["id"], (record.get("organisation") or {}).get("name"), record.get("mail")]
        found[node] = Suggestion(
            person=person, has_left=node in leavers, about=", ".join(filter(None, about)), reasons=[], weight=0
        )
    return found


def _overruled(ledger: Ledger, chosen: pa.Table) -> set[tuple[int, int]]:
    """Each account with a person whom a reviewer has turned down."""
    sql = """SELECT node, person FROM (SELECT node, person FROM fits UNION ALL SELECT node, person FROM stated_owners)
             WHERE node IN (SELECT node FROM owner_links SEMI JOIN chosen USING (node) WHERE question = 'overruled')"""
    rows = ledger.select(sql, fits=ledger.table("rule_fits"), chosen=chosen).to_pylist()
    return {(row["node"], row["person"]) for row in rows}


def _by_decisions(ledger: Ledger, chosen: pa.Table) -> Iterator[_Hint]:
    sql = """
        SELECT account.node, person.node AS person, decision."at", decision.kind
        FROM account_records AS account
        SEMI JOIN chosen USING (node)
        JOIN decisions AS decision USING (silo, id_key)
        JOIN known_people AS person ON person.silo = decision.owner_silo AND person.id_key = decision.owner_key
        WHERE decision.has_lapsed OR decision.kind = 'personal'
    """
    for row in ledger.select(sql, chosen=chosen, decisions=ledger.table("owner_decisions")).to_pylist():
        reason = f"It was decided on {timezone.localdate(row['at'])} to be their {row['kind']} account"
        yield _Hint(row["node"], row["person"], _OF_A_DECISION, reason)
    sql = "SELECT node, person FROM stated_owners SEMI JOIN chosen USING (node) WHERE person IS NOT NULL"
    for row in ledger.select(sql, chosen=chosen).to_pylist():
        yield _Hint(row["node"], row["person"], _OF_A_RULE, "Its load names them")


def _by_rules(ledger: Ledger, chosen: pa.Table) -> Iterator[_Hint]:
    sql = "SELECT node, unnest(people) AS person, entry, place FROM fits SEMI JOIN chosen USING (node) ORDER BY place"
    found = ledger.select(sql, fits=ledger.table("rule_fits"), chosen=chosen)
    entries = entries_numbered(found["entry"].unique().to_pylist())
    for row in found.to_pylist():
        rule = entries[row["entry"]].rule_set.rules[row["place"] - 1]
        yield _Hint(row["node"], row["person"], _OF_A_RULE, f"Rule {row['place']} fits them, by its {rule.account}")


def _by_other_accounts(ledger: Ledger, chosen: pa.Table) -> Iterator[_Hint]:
    sql = f"""
        SELECT account.node, link.owner, min(other.silo) AS silo
        FROM account_records AS account
        SEMI JOIN chosen USING (node)
        JOIN account_records AS other ON lower(other.login) = lower(account.login) AND other.silo <> account.silo
        JOIN owner_links AS link ON link.node = other.node AND link.type = 'personal'
        GROUP BY account.node, link.owner
        QUALIFY count(*) OVER (PARTITION BY account.node) <= {_MOST_ALIKE}
    """
    for row in ledger.select(sql, chosen=chosen).to_pylist():
        yield _Hint(row["node"], row["owner"], _OF_ANOTHER_ACCOUNT, f"They have the same login in {row['silo']}")


def _letters(text: str, written_out: bool = False) -> str:
    return f"regexp_replace({simplified(text, written_out)}, '[._]', '', 'g')"


_LIKENESS_KEYS = f"""
    WITH everyone AS (
        SELECT node, id, mail, given_name, surname FROM identity_rows
        UNION ALL
        SELECT node, id, mail, split_part(label, ' ', 1), split_part(label, ' ', -1) FROM former_identities
    ),
    spellings AS (
        SELECT node, {_letters("given_name")} AS given, {_letters("surname")} AS surname FROM everyone
        UNION
        SELECT node, {_letters("given_name", True)}, {_letters("surname", True)} FROM everyone
    )
    SELECT DISTINCT node AS person, likeness, hash(key) AS key
    FROM (
        SELECT node, unnest(['name', 'name', 'initial', 'initial', 'initial', 'surname']) AS likeness,
               unnest([given || surname, surname || given, given[1] || surname, surname || given[1],
                       given || surname[1], surname]) AS key
        FROM spellings
        UNION ALL
        SELECT node, unnest(['number', 'mail', 'mailbox']),
               unnest([ltrim(lower(id), '0'), lower(mail), {_letters("split_part(mail, '@', 1)")}])
        FROM everyone
    )
    WHERE key <> ''
"""
"""Each person with the hashes of what an account of theirs might have in its login, name or mail address."""


def _by_likeness(ledger: Ledger, accounts: Sequence[int]) -> Iterator[_Hint]:
    parts = [ledger.recipes[name] for name in ("identity_rows", "former_identities")]
    keys = derived([duckdb.__version__, _LIKENESS_KEYS], parts, lambda: ledger.select(_LIKENESS_KEYS))
    probes = [
        {"account": node, "attribute": name, "text": text, "is_name": is_name}
        for node, record in records_of(ledger, Concept.ACCOUNT, accounts).items()
        for name, text, is_name in _probes(record)
    ]
    sql = f"""
        SELECT DISTINCT account, attribute, person, likeness
        FROM (SELECT *, hash(CASE WHEN is_name THEN {_letters("text")} ELSE ltrim(lower(text), '0') END) AS key
              FROM probes)
        JOIN likenesses USING (key)
        WHERE is_name = (likeness NOT IN ('number', 'mail'))
        QUALIFY count(DISTINCT person) OVER (PARTITION BY key, likeness) <= {_MOST_ALIKE}
    """
    schema = pa.schema({"account": pa.int32(), "attribute": pa.string(), "text": pa.string(), "is_name": pa.bool_()})
    rows = ledger.select(sql, probes=pa.Table.from_pylist(probes, schema), likenesses=table_of(keys)).to_pylist()
    told = set()
    for row in sorted(rows, key=lambda row: (-_LIKENESSES[row["likeness"]][0], row["attribute"], row["likeness"])):
        if (place := (row["account"], row["person"], row["attribute"])) not in told:
            told.add(place)
            weight, words = _LIKENESSES[row["likeness"]]
            yield _Hint(row["account"], row["person"], weight, f"Its {row['attribute'].replace('_', ' ')} has {words}")


def _probes(account: Row) -> Iterator[tuple[str, str, bool]]:
    """An attribute, a text from it, and whether that is to be held against names, or against numbers and addresses."""
    for name, value in account.items():
        is_login = name == ("login" if account["login"] else "id")
        for text in value.split(" | ")[:_MOST_WORDS] if isinstance(value, str) else ():
            if is_login or LIKE_A_MAIL.search(name) or LIKE_A_NUMBER.search(name):
                yield name, text.strip(), False
            if is_login or LIKE_A_MAIL.search(name) or LIKE_A_NAME.search(name):
                words = re.findall(r"[^\W\d_]+", text.partition("@")[0])[:_MOST_WORDS]
                runs = ("".join(words[start:stop]) for stop in range(len(words) + 1) for start in range(stop))
                yield from ((name, run, True) for run in runs if len(run) > 2)
