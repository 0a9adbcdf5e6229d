"""A plan's tables and messages as someone without the right to see sensitive values gets them."""

import json
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.sensitive.names import HIDDEN
from collectorweb.sensitive.refusal import Withheld
from lines.sensitive.flows import PLANS
from lines.sensitive.hiding import hiding_of
from lines.sensitive.texts import MESSAGE
from plans.models import Plan

_VALUES = ("before", "after", "read_back")
_MAY_QUOTE = ("problem", "caution", "words")


def what_is_hidden(plan: Plan, nothing: str) -> str:
    """Differs whenever something else is hidden. Raises `Withheld` if the operations themselves tell of a value."""
    hiding = hiding_of(plan.line_id)
    if hiding.reveals(PLANS):
        raise Withheld(f"The operations of plan {plan.pk} are not open to you, as they follow from {hiding.in_words}.")
    return hiding.digest


def masked(plan: Plan, table: pa.Table) -> pa.Table:
    """An attribute that changes keeps its name. A system's own words may quote any value that it was sent."""
    what_is_hidden(plan, "")
    hiding, has_hidden = hiding_of(plan.line_id), False

    @cache
    def without_values(text: str | None) -> str | None:
        nonlocal has_hidden
        values = json.loads(text or "null")
        if not (names := [name for name in values or () if hiding.hides(name)]):
            return text
        has_hidden = True
        return json.dumps(values | {name: [HIDDEN] for name in names}, ensure_ascii=False)

    for name in set(_VALUES).intersection(table.column_names):
        table = _with(table, name, pa.array(map(without_values, table[name].to_pylist()), pa.string()))
    if hiding or has_hidden:
        quoting = [*_MAY_QUOTE, *(() if "status" in table.column_names else ("reason",))]
        for name in set(quoting).intersection(table.column_names):
            table = _with(table, name, pc.if_else(pc.equal(table[name], ""), "", MESSAGE))
    return table


def message(plan: Plan, text: str) -> str:
    return MESSAGE if hiding_of(plan.line_id) else text


def _with(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)
