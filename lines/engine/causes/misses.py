"""Turns all the ways in which a record can fail to go on into one: it missed an approach to a comparison."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.declarations.wording import listed
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.causes.approaches import Approach, Approaches
from lines.engine.causes.rehearsal import Rehearsal, lacking_a_key
from lines.engine.columns import Mask, Rows
from lines.engine.compare.keys import as_one_text
from lines.engine.component import ORDINAL, Filter, Processor
from lines.engine.context import BaseKey
from lines.engine.definition import Carries
from lines.engine.graph import Link
from lines.engine.step import Plan, Step
from lines.engine.values import as_text
from lines.engine.witness import Witness

GATHERED = "it was gathered into another record"
BY_ALIAS = "dropped records, and this key may be written with an alias"
BEFORE_THE_KEY = "dropped records whose key cannot be worked out"


@dataclass(frozen=True)
class Miss:
    step: Step
    approach: Approach
    reason: str
    unfinished: bool = False
    """The step has a part in the key, which it may not have done for these records."""


class MissWitness(Witness[Step, Plan], ABC):
    def __init__(self) -> None:
        self.approaches = Approaches()
        self.rehearsal = Rehearsal()
        self.doubts: dict[BaseKey, tuple[str, str]] = {}
        """For a comparison, the first step that may have kept unknown keys from it, and how."""
        self._looked_up: set[BaseKey] = set()
        """The comparisons whose key a join has a part in."""
        self._unknown_types: dict[str, Step] = {}
        self._served: dict[Link, list[Rows]] = defaultdict(list)

    @abstractmethod
    def missed(self, miss: Miss, batch: Batch, mask: Mask) -> None:
        """Some of the records, at least one."""

    def doubt(self, step: Step, approach: Approach, reason: str) -> None:
        self.doubts.setdefault(approach.key.base, (step.path, reason))

    def doubt_silent_drops(self) -> None:
        """When the run has ended: a plug-in's filter need not tell which records it drops."""
        for step in self._unknown_types.values():
            if step.tally.records_out < step.tally.records_in:
                self.lost_sight(step, BEFORE_THE_KEY)

    def meet(self, plan: Plan) -> None:
        self.approaches.survey(plan)
        for approach in (each for found in self.approaches.entering.values() for each in found):
            if any(step.component.takes_secondary for step in approach.makers):
                self._looked_up.add(approach.key.base)

    def started(self, step: Step, processor: object) -> None:
        assert isinstance(processor, Processor)
        assert isinstance(step.component, Filter)
        self.rehearsal.processors[step.path] = step, processor
        if self.approaches.leaving[step.path] and step.component.attributes_set(step) is None:
            self._unknown_types[step.path] = step

    def needs(self, step: Step) -> frozenset[str] | None:
        onward = self.approaches.leaving[step.path]
        if not onward:
            return None
        every = frozenset(step.outgoing.names)
        return frozenset().union(*(every if each.needs is None or each.blind else each.needs for each in onward))

    def entering(self, step: Step, batch: Batch) -> Batch:
        if (key := self.approaches.keys.get(step.path)) and key.base in self._looked_up:
            arriving = Approach(step, key)
            if lacking_a_key(arriving, batch).any():
                self.doubt(step, arriving, "got records to which a join had given no key")
        return batch

    def routed(self, step: Step, batch: Batch, taking: Mapping[Link, Mask]) -> None:
        for approach, links in self._ways_on(step):
            if own := [link for link in links if link in taking]:
                taken = taking[own[0]] if len(own) == 1 else np.any([taking[link] for link in own], axis=0)
                if not taken.all():
                    self.missed(Miss(step, approach, _not_taken(step, own)), batch, ~taken)

    def served(self, step: Step, link: Link, batch: Batch, taking: Mask, ordinals: Rows) -> None:
        if self.approaches.links[step.path]:
            self._served[link].append(ordinals[taking])

    def dispatched(self, step: Step, size: int, records: Iterator[Batch]) -> None:
        misses = []
        for approach, links in self._ways_on(step):
            taken = np.zeros(size, np.bool_)
            taken[np.concatenate([np.arange(0), *(rows for link in links for rows in self._served[link])])] = True
            if not taken[: step.tally.records_in].all():
                misses.append((Miss(step, approach, _not_taken(step, links)), ~taken))
        for links in self.approaches.links[step.path].values():
            for link in links:
                self._served.pop(link, None)
        for batch in records if misses else ():
            for miss, left in misses:
                if (mask := left[columns.numbers(batch.hidden[ORDINAL])]).any():
                    self.missed(miss, batch, mask)

    def dropped(self, step: Step, batch: Batch, mask: Mask, reason: str, secondary: bool = False) -> None:
        onward = (self.approaches.unmatched if secondary else self.approaches.leaving)[step.path]
        for approach in onward if onward and mask.any() else ():
            unfinished = not secondary and isinstance(step.component, Filter) and approach.depends_on(step)
            self.missed(Miss(step, approach, reason, unfinished), batch, mask)

    def lost_sight(self, step: Step, reason: str) -> None:
        for approach in self.approaches.leaving[step.path]:
            self.doubt(step, approach, reason)

    def gathered(self, step: Step, records: Batch, firsts: Rows, collected: list[str]) -> Batch:
        """A record that agrees with its group's first in all that the key needs lives on in that one."""
        for approach in self.approaches.leaving[step.path]:
            names = set(records.columns if approach.needs is None else approach.needs).intersection(records.columns)
            lost = np.zeros(len(records), np.bool_)
            for name in names.difference(collected):
                texts = as_one_text(as_text(records[name], step.line.zone))
                lost |= columns.mask_of(pc.not_equal(texts, texts.take(pa.array(firsts))))
            if lost.any():
                self.missed(Miss(step, approach, GATHERED, approach.depends_on(step)), records, lost)
        return records

    def _ways_on(self, step: Step) -> Iterator[tuple[Approach, list[Link]]]:
        for approach, links in self.approaches.links[step.path].items():
            if approach not in self.approaches.returning[step.path]:
                yield approach, links


def _not_taken(step: Step, links: Sequence[Link]) -> str:
    """It leaves out the condition, from which a reader could tell the record's values."""
    first = links[0].transition
    if len(links) > 1 or step.component.follow_one_link:
        return f"it took no transition to {listed(list(dict.fromkeys(link.transition.to for link in links)))}"
    if first.carries not in (Carries.ALL, Carries.UNMATCHED):
        only = f'the transition to "{first.to}" carries only {first.carries.replace("_", " ")} records'
        return f"{only} that meet its condition" if first.condition else only
    return f'the condition of the transition to "{first.to}" was false'
