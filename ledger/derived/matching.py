"""The one rule by which a reference finds its record."""

from enum import IntEnum


class KnownBy(IntEnum):
    """What a key is to a record. A lower one wins."""

    ID = 0
    ALIAS = 1
    EARLIER_ALIAS = 2


def matching(wanted: str, records: str, holdings: str) -> str:
    """A SELECT of `ref`, how many `candidates` it has, and the greatest `node` among them. Each argument is a SELECT:

    - `wanted(ref, concepts, silo, key, is_global, named_silo)`: the references, and the concepts that each may mean
    - `records(node, concept, silo, key, known_by)`: what they may refer to, once for its id and once for each alias
    - `holdings(silo, concept)`: the concepts of which a silo has any record

    A reference means the record in the silo that its target named, or else the one in its own silo. Failing that, it
    looks abroad only if the key is a DN or a SID, or its own silo has no record of that concept. Otherwise a
    right left over from a deleted `jsmith` would go to any other system's `jsmith`. In either place an id wins over an
    alias. An alias that a record no longer has comes after all of these.
    """
    return f"""
        WITH wanted AS ({wanted}), records AS ({records}), holdings AS ({holdings}),
        at_home AS MATERIALIZED (
            SELECT wanted.ref, records.node, records.known_by
            FROM wanted
            JOIN records ON records.key = wanted.key AND records.silo = coalesce(wanted.named_silo, wanted.silo)
            WHERE list_contains(wanted.concepts, records.concept)
        ),
        abroad AS (
            SELECT wanted.ref, records.node, records.known_by
            FROM wanted
            ANTI JOIN (FROM at_home WHERE known_by < {KnownBy.EARLIER_ALIAS}) USING (ref)
            JOIN records USING (key)
            LEFT JOIN holdings ON holdings.silo = wanted.silo AND holdings.concept = records.concept
            WHERE wanted.named_silo IS NULL
              AND list_contains(wanted.concepts, records.concept)
              AND (wanted.is_global OR holdings.silo IS NULL)
        ),
        alike AS (
            SELECT ref, known_by, count(DISTINCT node)::INTEGER AS candidates, max(node) AS node
            FROM (FROM at_home UNION ALL FROM abroad)
            GROUP BY ref, known_by
        )
        SELECT ref, arg_min(candidates, known_by) AS candidates, arg_min(node, known_by) AS node
        FROM alike
        GROUP BY ref
    """
