"""The comparison's SQL. Only keys are joined and sorted, so its memory does not depend on the records' width.

The tables `now` and `before` have keys of the input and of the base as `k0`, `k1`, …, and each row's number `n`.
"""

from collections.abc import Sequence

from lines.engine.schema import Attribute, Type

Key = Sequence[Attribute]


def create_repeated_keys(key: Key) -> str:
    parts = ", ".join(f"{part} AS part{index}" for index, part in enumerate(_key_expressions("now", key)))
    return f"CREATE TABLE repeated AS SELECT {parts}, min(n) AS first FROM now GROUP BY ALL HAVING count(*) > 1"


def rows_with_repeated_keys(key: Key) -> str:
    """Every record whose key another has too, with the first of those that have it."""
    same = " AND ".join(
        f"{part} IS NOT DISTINCT FROM part{index}" for index, part in enumerate(_key_expressions("now", key))
    )
    return f"SELECT n, first FROM now JOIN repeated ON {same}"


def rows_with_equal_keys(key: Key) -> str:
    """Every record that the base has, with its place there."""
    same = map("{} IS NOT DISTINCT FROM {}".format, _key_expressions("now", key), _key_expressions("before", key))
    return f"SELECT now.n, before.n FROM now JOIN before ON {' AND '.join(same)}"


def in_key_order(key: Key) -> str:
    order = ", ".join(f"{part} NULLS LAST" for part in _key_expressions("before", key))
    return f"SELECT n FROM before ORDER BY {order}, n"


def _key_expressions(table: str, key: Key) -> list[str]:
    """An empty text is no value, and a list is a set."""
    parts = []
    for index, attribute in enumerate(key):
        filled = "nullif({}, '')" if attribute.type is Type.STRING else "{}"
        items = f"list_transform(coalesce({table}.k{index}, []), lambda item: {filled.format('item')})"
        single = filled.format(f"{table}.k{index}")
        parts.append(f"list_sort(list_distinct({items}))" if attribute.multivalued else single)
    return parts
