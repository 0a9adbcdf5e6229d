from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa

from collectorweb.declarations.fields import AttributeName, LineMacro
from collectorweb.declarations.wording import did_you_mean, listed
from ledger.concepts import ALIASES, SILO, Concept
from ledger.loading import Load, concept_schema
from lines.engine import batch as hidden
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Rows
from lines.engine.compare.brake import Brake
from lines.engine.component import THE_SILO, ComparedKey, Processor, Target
from lines.engine.context import BaseKey
from lines.engine.conversion import Notation, convert
from lines.engine.declaration import Preset
from lines.engine.errors import Problem
from lines.engine.events import CONVERSION_ERROR
from lines.engine.macros import expand
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step
from lines.engine.values import as_text
from lines.engine.zones import Zone

MAX_ROWS_OF_A_RECORD = 10_000_000

_Flat = dict[str, tuple[pa.Array, Rows]]
"""For each key field its values, and a number for each that says which record or row has it."""


class LedgerTarget(Brake, Target, title="Ledger target"):
    """Loads the records into the ledger as one concept, each in its silo.

    All that a run gives for a concept replaces the line's previous load at the commit, and is compared with it as a
    data filter would. A key field gives a row for each of its values.
    """

    type: Literal["ledger_target"]
    concept: Concept
    """What the records are."""
    fields: dict[str, AttributeName] = {}
    """For each of the concept's fields, the attribute that holds it. The key's fields are required."""
    extra: list[AttributeName] = []
    """Other attributes to keep and compare, under their own names."""
    aliases: list[AttributeName] = []
    """Attributes that hold other keys by which references may name the record, such as its DN and its SID."""
    reference_silos: dict[str, LineMacro] = {}
    """For a field that refers to another record, such as `holder`, the only silo in which that record is looked for."""
    encrypt: bool = False
    """Encrypt the load and every table of the run. Uploads, logs and deliveries are not covered."""

    tabs: ClassVar = {
        "Concept": ["concept", "fields", "extra", "aliases", "reference_silos", "encrypt"],
        "Brake": list(Brake.model_fields),
    }
    icon: ClassVar = "journal-plus"
    palette_group: ClassVar = "Ledger"

    @classmethod
    def presets(cls) -> list[Preset]:
        return [
            Preset(concept.value, {"concept": concept.value, "fields": dict.fromkeys(concept.fields, "")})
            for concept in Concept
        ]

    @classmethod
    def title_for(cls, settings: Mapping[str, Any]) -> str:
        concept = settings.get("concept")
        return f"{str(concept).capitalize()} target" if concept else cls.title()

    def encrypts(self) -> bool:
        return self.encrypt

    def load_path(self) -> str:
        return self.concept.path

    def problems(self, step: Step) -> Iterator[Problem]:
        known, plural = self.concept.fields, self.concept.plural
        if step.narrowed:
            yield Problem(
                f"It stands behind {step.narrowed}, but a load replaces all the line's {plural}. "
                "Set `carries` to all, or move the target before the data filter."
            )
        for name, attribute in self.fields.items():
            if name not in known:
                hint = did_you_mean(name, known) or f" The fields are {listed(known)}; list others under `extra`."
                yield Problem(f'{plural.capitalize()} have no field "{name}".{hint}', ("fields", name))
            elif attribute:
                yield from step.incoming.lacks(attribute, "fields", name)
        for name in self.concept.key:
            if not self.fields.get(name):
                yield Problem(f'The key of {plural} needs "{name}". Name the attribute that holds it.', ("fields",))
        yield from self._silo_problems()
        for index, name in enumerate(self.hold_by):
            if self._name_in_load(name) not in (SILO, *filter(self.fields.get, self.fields), *self.extra):
                yield Problem(f'The load does not keep "{name}". List it under `extra`.', ("hold_by", index))
        for index, name in enumerate(self.extra):
            if name in (SILO, ALIASES, *known, *(field.silo_attribute for field in self.concept.references)):
                yield Problem(f'The ledger has its own "{name}" for {plural}. Rename the attribute.', ("extra", index))
            yield from step.incoming.lacks(name, "extra", index)
        yield from self._alias_problems(step)

    def _alias_problems(self, step: Step) -> Iterator[Problem]:
        if self.aliases and self.concept.is_link:
            yield Problem(f"Nothing refers to {self.concept.plural}, so they have no aliases.", ("aliases",))
        for index, name in enumerate(self.aliases):
            yield from step.incoming.lacks(name, "aliases", index)

    def brake(self) -> Brake:
        """Its brake, with the groups named as the load names its attributes."""
        return self.model_copy(update={"hold_by": list(map(self._name_in_load, self.hold_by))})

    def _name_in_load(self, attribute: str) -> str:
        return next((field for field, name in self.fields.items() if name == attribute), attribute)

    def _silo_problems(self) -> Iterator[Problem]:
        references = [field.name for field in self.concept.references]
        for name in self.reference_silos:
            if name not in references:
                others = f"Those that do are {listed(references)}." if references else "None does."
                message = f'{self.concept.plural.capitalize()} have no field "{name}" that refers to a record. {others}'
                yield Problem(message, ("reference_silos", name))

    def compared_key(self, step: Step) -> ComparedKey:
        line = step.line
        while line.caller and line.definition.takes_input:
            line = line.caller
        attributes = {name: step.incoming[self.fields[name]] for name in self.concept.key}
        # A reference by an alias is stored as the id of the record that has it.
        has_aliases = any(isinstance(item, LedgerTarget) and item.aliases for item in line.definition.components)
        return _LoadKey(
            BaseKey(self.concept.path, step.line.scopes[:1]),
            {SILO: THE_SILO, **{name: item.name for name, item in attributes.items()}},
            exact=not (has_aliases and self.concept.is_link),
            is_load=True,
            attributes=attributes,
            silo=line.config["siloName"],
            zone=step.line.zone,
        )

    def start(self, step: Step) -> Processor:
        return _Loader(self, step)


@dataclass(frozen=True, kw_only=True)
class _LoadKey(ComparedKey):
    attributes: dict[str, Attribute]
    silo: str
    """That of a record which has none of its own."""
    zone: Zone

    def of(self, batch: Batch) -> tuple[Rows, list[pa.Array]]:
        flat = {name: columns.flatten(as_text(batch[item.name], self.zone)) for name, item in self.attributes.items()}
        sizes = _sizes(flat, len(batch))
        # Such a record fails the run if it comes as far as the target.
        sizes[:, _counts(self.attributes, sizes) > MAX_ROWS_OF_A_RECORD] = 0
        owners, items = _rows(self.attributes, flat, sizes)
        silos = batch.get_hidden(hidden.SILO).fill_null(self.silo).take(owners)
        return owners, [silos, *(values.take(chosen) for values, chosen in items.values())]


class _Loader(Processor):
    def __init__(self, target: LedgerTarget, step: Step) -> None:
        self._target = target
        self._step = step
        self._key = {name: step.incoming[target.fields[name]] for name in target.concept.key}
        # A sparse source leaves out the members' attribute on a day when no group has a member.
        self._lists = [
            name
            for name, item in self._key.items()
            if item.multivalued or (target.concept.is_link and item.name not in step.incoming)
        ]
        fields = (item for item in concept_schema(target.concept) if item.name == SILO or target.fields.get(item.name))
        extra = (replace(step.incoming[name], heading="", inferred=False) for name in target.extra)
        self._named_silos = {
            field.silo_attribute: expand(step.line, macro, step.path, "reference_silos", field.name)
            for field in target.concept.references
            if (macro := target.reference_silos.get(field.name))
        }
        aliases = [Attribute(ALIASES, multivalued=True)] if target.aliases else []
        self._schema = Schema(tuple(fields)).put(*extra, *aliases, *map(Attribute, self._named_silos))

    def write(self, batch: Batch) -> Iterable[Batch]:
        load = Load.of(self._step, self._target.concept)
        load.note_input()
        spool = load.spool(self._step, self._schema, self._target.brake())
        batch, record = self._fields(batch)
        keys = {name: as_text(batch[item.name], self._step.line.zone) for name, item in self._key.items()}
        batch = self._note_missing(batch, record, keys)
        owners, items = self._rows(batch, keys)
        for part in record.parts_to_take(owners):
            rows = record.take(owners[part])
            for name, (values, chosen) in items.items():
                rows = rows.put(name, values.take(chosen[part]))
            spool.append(rows.to_arrow(self._schema))
        return [batch]

    def flush(self) -> Iterable[Batch]:
        Load.of(self._step, self._target.concept).spool(self._step, self._schema, self._target.brake())
        return []

    def _fields(self, batch: Batch) -> tuple[Batch, Batch]:
        """The records with their events, and what the load keeps of them besides the key."""
        step, fields = self._step, self._target.fields
        silos = batch.get_hidden(hidden.SILO).fill_null(step.line.config["siloName"])
        record = Batch({SILO: silos, **{name: batch[name] for name in self._target.extra}}, batch.hidden)
        for name, silo in self._named_silos.items():
            record = record.put(name, pa.repeat(silo, len(batch)))
        if self._target.aliases:
            record = record.put(ALIASES, self._aliases(batch))
        for item in self._schema:
            if item.name in fields and item.name not in self._key:
                result = convert(batch[fields[item.name]], item, Notation(step.line.zone))
                rows = np.fromiter(result.errors, np.int64)
                messages = [f"{fields[item.name]}, as {item.name}: {reason}" for reason in result.errors.values()]
                batch = step.raise_events(batch, rows, CONVERSION_ERROR, messages)
                record = record.put(item.name, result.column).damage(np.isin(np.arange(len(batch)), rows))
        return batch, record.drop_hidden(hidden.SILO).drop_hidden(hidden.ORDER)

    def _aliases(self, batch: Batch) -> pa.Array:
        """One list for each record, with the values of all the attributes."""
        flat = [columns.flatten(as_text(batch[name], self._step.line.zone)) for name in self._target.aliases]
        values, owners = pa.concat_arrays([part[0] for part in flat]), np.concatenate([part[1] for part in flat])
        filled = np.flatnonzero(~columns.empty(values))
        in_order = filled[np.argsort(owners[filled], kind="stable")]
        return columns.gather(values.take(in_order), owners[in_order], len(batch))

    def _note_missing(self, batch: Batch, record: Batch, keys: dict[str, pa.Array]) -> Batch:
        missing = np.zeros(len(batch), np.bool_)
        for name in keys.keys() - self._lists:
            missing |= columns.empty(keys[name])
        self._step.note_dropped(record, missing)
        if self._lists and batch.damaged.any():
            position = self._step.run.places.describe(batch, int(batch.damaged.argmax())) or "no position"
            self._step.run.lose(f'a damaged record ({position}) may have lost keys on its way to "{self._step.path}"')
        message = f"It was not loaded: it lacks its key, {', '.join(item.name for item in self._key.values())}."
        return self._step.raise_event(batch, missing, "missing key", message)

    def _rows(self, batch: Batch, keys: dict[str, pa.Array]) -> tuple[Rows, _Flat]:
        flat = {name: columns.flatten(column) for name, column in keys.items()}
        sizes = _sizes(flat, len(batch))
        counts = _counts(self._key, sizes)
        if counts.max() > MAX_ROWS_OF_A_RECORD:
            message = f"Its key fields give more than {MAX_ROWS_OF_A_RECORD:,} rows. Enumerate one of them first."
            raise self._step.error(message, "fields", at=(batch, int(counts.argmax())))
        return _rows(self._key, flat, sizes)


def _sizes(flat: _Flat, count: int) -> Rows:
    """For each key field, how many values each record has."""
    return np.array([np.bincount(owners, minlength=count) for _, owners in flat.values()])


def _are_side_by_side(key: Mapping[str, Attribute]) -> bool:
    tags = {item.aligned if item.multivalued else "" for item in key.values()}
    return len(key) > 1 and len(tags) == 1 and all(tags)


def _counts(key: Mapping[str, Attribute], sizes: Rows) -> Rows:
    """How many rows each record gives."""
    return np.asarray(sizes.min(axis=0) if _are_side_by_side(key) else sizes.prod(axis=0))


def _rows(key: Mapping[str, Attribute], flat: _Flat, sizes: Rows) -> tuple[Rows, _Flat]:
    """The record behind each row; and for each key field its values, with the one that each row has."""
    counts, side_by_side = _counts(key, sizes), _are_side_by_side(key)
    owners = np.repeat(np.arange(len(counts)), counts)
    rest, filled, chosen = columns.ranks(owners), np.ones(len(owners), np.bool_), {}
    for name, size in reversed(list(zip(flat, sizes, strict=True))):
        rest, index = (rest, rest) if side_by_side else np.divmod(rest, size[owners])
        chosen[name] = (np.cumsum(size) - size)[owners] + index
        filled &= ~columns.empty(flat[name][0])[chosen[name]]
    return owners[filled], {name: (flat[name][0], chosen[name][filled]) for name in flat}
