"""The one rule by which a reference finds its record."""


def matching(wanted: str, records: str, holdings: str) -> str:
    """A SELECT of `ref`, how many `candidates` it has, and the greatest `node` among them. Each argument is a SELECT:

    - `wanted(ref, concepts, silo, key, is_dn, named_silo)`: the references, and the concepts that each may mean
    - `records(node, concept, silo, key)`: what they may refer to
    - `holdings(silo, concept)`: the concepts of which a silo has any record

    A reference means the record in the silo that its target named, or else the one in its own silo. Failing that, it
    looks abroad only if the key is a distinguished name, or its own silo has no record of that concept. Otherwise a
    right left over from a deleted `jsmith` would go to any other system's `jsmith`.
    """
    return f"""
        WITH wanted AS ({wanted}), records AS ({records}), holdings AS ({holdings}),
        at_home AS MATERIALIZED (
            SELECT wanted.ref, records.node
            FROM wanted
            JOIN records ON records.key = wanted.key AND records.silo = coalesce(wanted.named_silo, wanted.silo)
            WHERE list_contains(wanted.concepts, records.concept)
        ),
        abroad AS (
            SELECT wanted.ref, records.node
            FROM wanted
            ANTI JOIN at_home USING (ref)
            JOIN records USING (key)
            LEFT JOIN holdings ON holdings.silo = wanted.silo AND holdings.concept = records.concept
            WHERE wanted.named_silo IS NULL
              AND list_contains(wanted.concepts, records.concept)
              AND (wanted.is_dn OR holdings.silo IS NULL)
        )
        SELECT ref, count(*)::INTEGER AS candidates, max(node) AS node
        FROM (FROM at_home UNION ALL FROM abroad)
        GROUP BY ref
    """
