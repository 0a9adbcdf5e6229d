"""Whom one matching rule fits.

A person counts with every value that they have had, so an account stays theirs when they vanish from the ledger, lose
their mail address on leaving, or change their name. docs/owners.md says what happens when others have the value too.
"""

from dataclasses import dataclass

import pyarrow as pa

from ledger.concepts import Concept
from ledger.derived.comparable import tells_something, texts_of, values_of
from ledger.engine import Engine
from ledger.rules import Rule

MOST_HOLDERS = 20
"""A value that more people have had is nobody's. So a filler that all share does not pair everyone with everyone."""

FITS = pa.schema(
    {"node": pa.int32(), "person": pa.int32(), "people": pa.list_(pa.int32())}
    | {"by_earlier_value": pa.bool_(), "question": pa.string()}
)
"""A row for each account that fits anyone. `person` is null unless it is matched, and `people` are all who fit."""

_LONG_AGO, _FOR_EVER = "TIMESTAMPTZ '-infinity'", "TIMESTAMPTZ 'infinity'"
_NEVER_REUSED = r"\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?|s-1-5-21(-[0-9]+)+"
COMINGS = f"""
    SELECT silo, id_key,
           CASE WHEN NOT regexp_full_match(lower(id_key), '{_NEVER_REUSED}') THEN max("at") FILTER (event = 'new')
                WHEN arg_min(event, "at") = 'new' THEN min("at") END AS appeared_at,
           max("at") FILTER (event = 'deleted') AS deleted_at
    FROM account_past
    GROUP BY silo, id_key
"""
"""When the account that now has an id appeared, if that is known. One that returns under a GUID or SID is the same."""


@dataclass(frozen=True)
class Population:
    """All that rules are tried on: a whole day, or the few records of a history."""

    accounts: pa.Table
    """With `node`, `silo`, `id_key` and their attributes."""
    identities: pa.Table
    """The same."""
    people: pa.Table
    """The `node`, `silo` and `id_key` of the identities, and of former ones, whose nodes are below zero."""
    account_past: pa.Table
    identity_past: pa.Table


def fits_of(engine: Engine, rule: Rule, silo: str, population: Population) -> pa.Table:
    sql = f"WITH {_holders(rule, population)}, {_fitting(rule, population)} {_CHOICE}"
    given = vars(population) | texts_of(rule)
    return engine.select(sql, silo=silo, identity_silo=rule.identity_silo, **given).cast(FITS)


def values_of_people(engine: Engine, rule: Rule, identities: pa.Table, identity_past: pa.Table) -> pa.Table:
    """Each `value` that a person has had, with their `id_key`. Those that very many have had are left out."""
    given = {"identities": identities, "identity_past": identity_past}
    each = (
        f"SELECT id_key, unnest({values_of(rule, Concept.IDENTITY, given[name])}) AS value FROM {name}"
        for name in given
    )
    sql = f"""FROM (SELECT DISTINCT * FROM ({" UNION ALL ".join(each)}) WHERE {tells_something(rule, "value")})
              QUALIFY count(*) OVER (PARTITION BY value) <= {10 * MOST_HOLDERS}"""
    return engine.select(sql, **given, **texts_of(rule))


def sharing_a_value(engine: Engine, rule: Rule, silo: str, population: Population) -> pa.Table:
    """The nodes of the accounts that have a value which any person has had."""
    of_people = " UNION ALL ".join(
        f"SELECT unnest({values_of(rule, Concept.IDENTITY, getattr(population, name))}) AS value FROM {name}"
        for name in ("identities", "identity_past")
    )
    sql = f"""
        SELECT DISTINCT node
        FROM (SELECT node, unnest({values_of(rule, Concept.ACCOUNT, population.accounts)}) AS value
              FROM accounts WHERE silo = $silo)
        SEMI JOIN ({of_people}) USING (value)
    """
    return engine.select(sql, silo=silo, **vars(population), **texts_of(rule))


def _holders(rule: Rule, population: Population) -> str:
    """`holders`: each value with each person who has had it, `since` and `until` when, and when that person left."""
    earlier, present = (
        values_of(rule, Concept.IDENTITY, table) for table in (population.identity_past, population.identities)
    )
    return f"""
        versions AS MATERIALIZED (
            SELECT people.node AS person, version.* EXCLUDE (silo),
                   lag(until, 1, {_LONG_AGO}) OVER (PARTITION BY people.node ORDER BY until, event) AS since
            FROM (
                SELECT silo, id_key, {earlier} AS "values", start, "end", active, event, "at" AS until
                FROM identity_past
                UNION ALL
                SELECT silo, id_key, {present}, start, "end", active, 'present', {_FOR_EVER} FROM identities
            ) AS version
            JOIN people USING (silo, id_key)
            WHERE $identity_silo IN ('', silo)
            QUALIFY event <> 'new'
        ),
        leaving AS (
            SELECT person, least(
                max(until),
                arg_max_null("end", until),
                CASE WHEN arg_max_null(active, until) IS FALSE
                     THEN greatest(max(until) FILTER (active), arg_max_null(start, until), {_LONG_AGO}) END
            ) AS left_at
            FROM versions
            GROUP BY person
        ),
        holders AS MATERIALIZED (
            SELECT value, person, id_key, left_at, min(since) AS since, max(until) AS until,
                   max(until) > coalesce(max(until) FILTER (event <> 'replaced'), {_LONG_AGO}) AS was_replaced,
                   count(*) OVER (PARTITION BY value) > {MOST_HOLDERS} AS is_common
            FROM (SELECT *, unnest("values") AS value FROM versions) JOIN leaving USING (person)
            WHERE {tells_something(rule, "value")}
            GROUP BY value, person, id_key, left_at
        )
    """


def _fitting(rule: Rule, population: Population) -> str:
    """`fitting`: each account with the people who count for it."""
    return f"""
        wanted AS MATERIALIZED (
            SELECT DISTINCT node, coalesce(appeared_at, {_LONG_AGO}) AS appeared_at,
                   unnest({values_of(rule, Concept.ACCOUNT, population.accounts)}) AS value
            FROM accounts LEFT JOIN ({COMINGS}) USING (silo, id_key)
            WHERE silo = $silo
        ),
        too_common AS (SELECT DISTINCT node FROM wanted SEMI JOIN (FROM holders WHERE is_common) USING (value)),
        pairs AS MATERIALIZED (
            SELECT node, appeared_at, person, id_key, left_at, min(since) AS since, max(until) AS until,
                   arg_max(was_replaced, until) AS was_replaced
            FROM wanted ANTI JOIN too_common USING (node) JOIN (FROM holders WHERE NOT is_common) USING (value)
            GROUP BY node, appeared_at, person, id_key, left_at
        ),
        -- An earlier holder gives way to a later one, unless the account may really have been theirs.
        outlived AS (
            SELECT DISTINCT earlier.node, earlier.person
            FROM (FROM pairs WHERE isfinite(until)) AS earlier
            JOIN pairs AS later ON later.node = earlier.node AND later.until > earlier.until
            WHERE earlier.was_replaced
               OR earlier.until <= earlier.appeared_at
               OR earlier.id_key = later.id_key
               OR (earlier.left_at > earlier.until AND later.since <= earlier.until)
        ),
        fitting AS (FROM pairs ANTI JOIN outlived USING (node, person))
    """


_CHOICE = """
    SELECT node, CASE WHEN is_matched THEN first END AS person, people,
           is_matched AND isfinite(until) AS by_earlier_value,
           CASE WHEN NOT is_matched THEN 'several'
                WHEN len(people) > 1 THEN 'successor'
                WHEN first < 0 AND until <= appeared_at THEN 'made later' END AS question
    FROM (
        SELECT node, appeared_at, list_sort(list(person)) AS people, arg_min(person, since) AS first,
               arg_min(until, since) AS until, list_sort(list(since)) AS arrivals,
               -- Of several, a leaver keeps an account that was theirs alone until they had left.
               count(*) = 1 OR (
                   arrivals[1] < arrivals[2] AND arg_min(left_at, since) <= arrivals[2] AND appeared_at < arrivals[2]
               ) AS is_matched
        FROM fitting
        GROUP BY node, appeared_at
    )
    UNION ALL
    SELECT node, NULL, [], false, 'several' FROM too_common
    ORDER BY node
"""
