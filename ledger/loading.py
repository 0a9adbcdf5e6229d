"""A load: all that one run gives for one concept. It is compared, as a data filter's input is, when the run ends."""

from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.declarations.wording import listed
from collectorweb.overlap import in_background
from ledger.coding import CodedSpool, Coder
from ledger.concepts import ALIASES, SILO, Concept
from ledger.load_keys import LoadKeys
from ledger.own_aliases import OwnAliases
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.compare.brake import Brake
from lines.engine.compare.comparison import Comparison, Options
from lines.engine.compare.layout import Layout
from lines.engine.context import BaseKey, Hold
from lines.engine.schema import Attribute, Schema, Type, merge
from lines.engine.spool import Spool
from lines.engine.step import Step
from lines.engine.tables import TableFile

_LIMITS = ("hold_min_records", "hold_deleted_percent", "hold_new_percent", "hold_changed_percent")


def concept_schema(concept: Concept) -> Schema:
    """The silo and every field."""
    return Schema((Attribute(SILO), *(Attribute(name, Type(field.type)) for name, field in concept.fields.items())))


class Load:
    def __init__(self, step: Step, concept: Concept) -> None:
        """The events of the comparison are logged as those of `step`."""
        self._step = step
        self._run = step.run
        self._concept = concept
        self._key = BaseKey(concept.path, step.line.scopes[:1])
        self._key_names = [SILO, *concept.key]
        self._brakes: list[Brake] = []
        # Each target's rows stay together, so that their order does not depend on the batch size.
        self._spools: dict[tuple[str, Schema], CodedSpool] = {}
        self._base_keys: Future[dict[str, pa.DictionaryArray]] | None = None
        self._keys: Future[LoadKeys] | None = None

    @staticmethod
    def of(step: Step, concept: Concept) -> "Load":
        load = step.run.gatherers.setdefault(concept.path, Load(step, concept))
        assert isinstance(load, Load)
        return load

    def spool(self, step: Step, schema: Schema, brake: Brake) -> Spool:
        """Takes the rows of one target."""
        if (step.path, schema) not in self._spools:
            self._spools[step.path, schema] = self._new_spool(schema)
            self._brakes.append(brake)
        return self._spools[step.path, schema]

    def note_input(self) -> None:
        """It will be compared, so the base's keys are read while the records come."""
        if not self._base_keys:
            self._base_keys = in_background(partial(_coded_keys, self._run.host.base(self._key), self._key_names))

    def finish(self) -> None:
        loads = {load._concept: load for load in self._run.gatherers.values() if isinstance(load, Load)}
        if self is next(iter(loads.values())):  # A load lets go of its records when it has been compared.
            for load in loads.values():
                load._replace_aliases(loads)
            for load in loads.values():
                load._start_numbering()
        schema, conflicts = merge([schema for _, schema in self._spools])
        if conflicts:
            raise self._step.error(f"In the load of {self._concept.plural}, {conflicts[0].message}", "extra")
        base = self._run.host.base(self._key)
        layout = Layout.choose(schema, self._key_names, [], [])
        # What is derived from a load goes by its checksum, and so need not be made again while the load is the same.
        options = Options(repeatable=True)
        comparison = Comparison(self._step, schema, replace(layout, watches_all=False), self._key, base, options)
        try:
            if self._keys:
                self._compare(comparison, schema, self._keys.result())
            else:
                comparison.finish_empty()
        finally:
            comparison.close()

    def close(self) -> None:
        started: list[Future[Any]] = [keys for keys in (self._base_keys, self._keys) if keys]
        wait(started)
        self._base_keys = self._keys = None
        for spool in self._spools.values():
            spool.close()

    def _new_spool(self, schema: Schema) -> CodedSpool:
        return CodedSpool(self._run.spill, {schema.slots[name]: Coder() for name in self._key_names})

    def _start_numbering(self) -> None:
        """A load's keys are numbered while the loads before it are compared."""
        if before := self._base_keys:
            written = {name: self._coded(name) for name in self._key_names}
            self._keys = in_background(lambda: LoadKeys(written, before.result()))

    def _compare(self, comparison: Comparison, schema: Schema, keys: LoadKeys) -> None:
        slots = {schema.slots[name]: coded for name, coded in keys.now.items()}
        comparison.keep_records_in(CodedSpool(self._run.spill, slots))
        for batch in self._batches():
            for name in keys.respelled:
                batch = batch.put(name, keys.now[name].slice(comparison.size, len(batch)).dictionary_decode())
            comparison.add(batch)
        self.close()
        brake = _strictest(self._brakes)
        comparison.finish(brake, key_numbers=keys.numbers)
        if brake.hold and comparison.deleted_count and (gone := keys.silos_gone):
            reason = f"The silo{'s' * (len(gone) > 1)} {listed(gone)} would have no {self._concept.plural} left."
            self._run.holds.append(Hold(self._key.path, reason))

    def _replace_aliases(self, loads: dict[Concept, "Load"]) -> None:
        """In the references to what the same run loads, ids take the place of aliases."""
        known = {}
        for field in self._concept.references:
            meant = [loads[concept] for concept in field.refers_to if concept in loads]
            if any(ALIASES in schema for load in meant for _, schema in load._spools):
                known[field] = OwnAliases(batch for load in meant for batch in load._batches())
        for (path, schema), spool in self._spools.items():
            if fields := [field for field in known if field.name in schema]:
                self._spools[path, schema] = rewritten = self._new_spool(schema)
                with closing(spool):
                    for stored in spool:
                        self._run.check_cancelled()
                        batch = Batch.from_arrow(stored, schema)
                        for field in fields:
                            silos = pc.coalesce(columns.blank_to_null(batch[field.silo_attribute]), batch[SILO])
                            batch = batch.put(field.name, known[field].as_ids(silos, batch[field.name]))
                        rewritten.append(batch.to_arrow(schema))

    def _batches(self) -> Iterator[Batch]:
        for (_, schema), spool in self._spools.items():
            for stored in spool:
                self._run.check_cancelled()
                yield Batch.from_arrow(stored, schema)

    def _coded(self, name: str) -> pa.DictionaryArray:
        return pa.concat_arrays([spool.coded(schema.slots[name]) for (_, schema), spool in self._spools.items()])


class Withdrawal:
    """The load of a concept for which the line no longer has a target."""

    def __init__(self, step: Step, concept: Concept) -> None:
        self._step = step
        self._concept = concept

    def finish(self) -> None:
        run, key = self._step.run, BaseKey(self._concept.path, self._step.line.scopes)
        base = run.host.base(key)
        if base is None:
            return
        layout = Layout.of(base)
        comparison = Comparison(self._step, layout.schema, layout, key, base)
        try:
            found = comparison.finish(Brake(hold=False))
        finally:
            comparison.close()
        if found.next_base:
            found.next_base.path.unlink()
        run.change_sets[-1] = replace(found, next_base=None)
        run.retired_paths.add(key.path)
        if found.counts["deleted"]:
            plural = self._concept.plural
            reason = (
                f"The line no longer has a ledger target for {plural}. A commit takes its {plural} out of the ledger."
            )
            run.holds.append(Hold(key.path, reason))

    def close(self) -> None:
        pass


def _coded_keys(base: TableFile | None, names: list[str]) -> dict[str, pa.DictionaryArray]:
    coders = [Coder() for _ in names]
    for rows in base.read([Layout.of(base).schema.slots[name] for name in names]) if base else ():
        for coder, column in zip(coders, rows.columns, strict=True):
            coder.add(column)
    return {name: coder.coded() for name, coder in zip(names, coders, strict=True)}


def _strictest(brakes: list[Brake]) -> Brake:
    holding = [brake for brake in brakes if brake.hold]
    limits = {name: [value for brake in holding if (value := getattr(brake, name)) is not None] for name in _LIMITS}
    hold_by = list(dict.fromkeys(name for brake in holding for name in brake.hold_by))
    return Brake(
        hold=bool(holding), hold_by=hold_by, **{name: min(values) for name, values in limits.items() if values}
    )
