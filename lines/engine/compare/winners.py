"""Which of several records with one key counts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Mask, Rows
from lines.engine.schema import Type, type_of
from lines.engine.step import Step

Rule = Literal["none", "first", "last", "highest"]

_NUMBER = r"^[-+]?[0-9]+(\.[0-9]+)?$"
_ISO_DATE = r"^[0-9]{4}-[0-9]{2}(-[0-9]{2}([T ].*)?)?$"


@dataclass(frozen=True)
class Winner:
    rule: Rule = "none"
    attribute: str = ""

    def __str__(self) -> str:
        return f"the one with the highest {self.attribute}" if self.rule == "highest" else f"the {self.rule}"

    def choose(self, step: Step, records: Batch, groups: Rows) -> tuple[Rows, Mask]:
        """For each of `records`, the row of its group's winner, and whether the rule puts it behind that one.

        They are in input order, and have the attribute. The first wins among those that the rule cannot tell apart.
        """
        rows = np.arange(len(records))
        if self.rule == "highest":
            ranks = self._ranks(step, records)
        else:
            ranks = {"none": np.zeros_like(rows), "first": -rows, "last": rows}[self.rule]
        order = np.lexsort((-ranks, groups))
        winners = order[np.searchsorted(groups[order], groups)]
        unreadable = records.damaged & columns.empty(records[self.attribute]) & (self.rule == "highest")
        return winners, (ranks < ranks[winners]) & ~unreadable

    def _ranks(self, step: Step, records: Batch) -> Rows:
        """A list ranks as its highest item, and an empty value below all others."""
        items, owners = columns.flatten(records[self.attribute])
        filled = ~columns.empty(items)
        items, owners = items.filter(filled), owners[filled]
        item_ranks = _dense_ranks(items)
        if type_of(items) is Type.STRING:
            is_number, is_date, has_digit_first = (
                columns.mask_of(pc.match_substring_regex(items, form)) for form in (_NUMBER, _ISO_DATE, r"^[-+]?[0-9]")
            )
            if (unclear := has_digit_first & ~is_number & ~is_date).any():
                message = (
                    f'"{items[int(unclear.argmax())].as_py()[:80]}" is text, in which the highest {self.attribute} '
                    "cannot be told. Declare the attribute as a Date or a Number in its source."
                )
                raise step.error(message, "winner_by", at=(records, int(owners[unclear.argmax()])))
            item_ranks[~is_number] += len(items)
            item_ranks[is_number] = _dense_ranks(items.filter(is_number).cast(pa.float64()))
        ranks = np.zeros(len(records), np.int64)
        np.maximum.at(ranks, owners, item_ranks)
        return ranks


def _dense_ranks(values: pa.Array) -> Rows:
    return columns.numbers(pc.rank(values, tiebreaker="dense"))
