"""Finds every place at which a replay differs from its run."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from collectorweb.declarations.wording import listed
from lines import models
from lines.engine import context as engine
from lines.engine.compare.layout import Layout
from lines.engine.schema import Attribute
from lines.engine.tables import TableFile, UnreadableTable
from lines.engine.zones import Zone
from replays.comparing import records
from replays.comparing.differing import Differ, Found, are_identical
from replays.comparing.records import Records
from replays.comparing.result import Part
from replays.kept.manifest import Outflow
from replays.kept.witness import Kind
from replays.past.rerun import Rerun

Pair = tuple[Outflow | None, Outflow | None]


def place_name(path: str, scopes: Sequence[str]) -> str:
    named = " / ".join(filter(None, scopes))
    return f"{path} ({named})" if named else path


class Parts:
    """For a rerun that has been executed. Each method gives only the parts that differ."""

    def __init__(self, rerun: Rerun, results: engine.RunContext) -> None:
        """`results` takes the tables of differences."""
        self._rerun = rerun
        self._run = rerun.run
        self._places = results.places
        self._differ = Differ(results, rerun.definition)
        self._zone = Zone(rerun.definition.time_zone)
        self._keys = [getattr(item, "unique", ()) for item in rerun.definition.components if item.keeps_base]

    def of_outflows(self, now: list[Outflow]) -> Iterator[Part]:
        for kind in Kind:
            ours, theirs = (
                [flow for flow in side if flow.kind == kind] for side in (self._rerun.shelf.manifest.outflows, now)
            )
            for before, after in _paired(ours, theirs):
                if (part := self._of_outflow(kind, before, after)).differs:
                    yield part

    def of_comparisons(self) -> Iterator[Part]:
        then = {(found.path, found.scopes): found for found in self._run.change_sets.select_related("next_base")}
        now = {(found.key.path, found.key.scopes): found for found in self._rerun.context.change_sets}
        for place in {**then, **now}:
            if (part := self._of_comparison(place_name(*place), then.get(place), now.get(place))).differs:
                yield part
        for path in sorted(set(self._run.retired_paths) ^ self._rerun.context.retired_paths):
            would = "stay" if path in self._run.retired_paths else "be retired"
            yield Part(kind="base", path=path, remarks=[f"Its base would {would}."])

    def of_events(self) -> Iterator[Part]:
        report = self._rerun.context.events
        tables = self._run.events_table(), report.table if report.counts else None
        before, after = (records.in_events(table, self._zone, self._places) for table in tables)
        part = Part(kind="events", before=sum(self._run.events.values()), after=report.counts.total())
        if not are_identical(before, after):
            self._fill(part, before, after, ["event", "message", "record"])
        if part.differs:
            yield part

    def _of_outflow(self, kind: Kind, before: Outflow | None, after: Outflow | None) -> Part:
        either = after or before
        assert either
        part = Part(kind=kind.value, path=either.path)
        part.before, part.after = (flow.records if flow else 0 for flow in (before, after))
        if kind is not Kind.WISHES and not (before and after):
            what = "this target" if kind is Kind.TARGET else "an ending point"
            part.remarks.append(f"Only the {'draft has' if after else 'run had'} {what}.")
        elif before and after and (names := _differing_settings(before, after)):
            part.remarks.append(f"Its settings differ: {listed(names)}.")
        if not (before and after and (before.content, before.zone) == (after.content, after.zone)):
            only = _written(before, after)
            shelf, written = self._rerun.shelf, self._rerun.intake.recorder.written
            kept = partial(shelf.frames, None, f'What came to "{either.path}"', before.content if before else "")
            made = written[after.content].frames if after and after.content else lambda: iter(())
            then, now = (
                records.in_frames(frames, (flow or either).zone, self._places, only)
                for frames, flow in ((kept, before), (made, after))
            )
            self._fill_exactly(part, then, now, in_their_order=kind is Kind.TARGET and only is None)
        if before and after and not part.differs and before.outputs != after.outputs:
            was, would = (
                listed(output["label"] for output in flow.outputs) if flow.outputs else "nothing"
                for flow in (before, after)
            )
            part.remarks.append(
                "The same records would be written otherwise."
                if was == would
                else f"It would deliver {would}, in place of {was}."
            )
        return part

    def _fill_exactly(self, part: Part, before: Records, after: Records, in_their_order: bool) -> None:
        """`in_their_order` says that the order of the attributes counts."""
        shapes = before.attributes(), after.attributes()
        if part.before and part.after:
            part.remarks += _remarks_on_shapes(*shapes, ordered=in_their_order)
        if are_identical(before, after):
            return
        if part.kind == "wishes":
            key: Sequence[str] = ["action", "entry", "member"]
        else:
            key = next((key for key in self._keys if all(set(key) <= set(side) for side in shapes if side)), ())
        self._fill(part, before, after, key, shapes)
        if not part.differs:
            part.remarks.append("The same records come in another order, or differ in line breaks or a list's order.")

    def _of_comparison(self, name: str, before: models.ChangeSet | None, after: engine.ChangeSet | None) -> Part:
        """What is stored shows most. The report is looked at only if that is alike, or was not stored."""
        stored = self._of_bases(name, before, after)
        if stored.gained or stored.missed or stored.changed:
            return stored
        part = Part(kind="report", path=name, remarks=stored.remarks)
        if not (before and after):
            part.remarks = [f"Only the {'draft makes' if after else 'run made'} this comparison."]
        tables = before.table() if before else None, after.changes if after else None
        part.before, part.after = (table.count() if table else 0 for table in tables)
        sides = [records.in_changes(table, self._zone, self._places) for table in tables]
        if not are_identical(*sides):
            table = tables[1] or tables[0]
            self._fill(part, sides[0], sides[1], Layout.from_data(table.about()["now"]).key if table else ())
        if before and after and not part.differs and before.counts != after.counts:
            part.remarks.append("It would count its records otherwise.")
        return part

    def _of_bases(self, name: str, before: models.ChangeSet | None, after: engine.ChangeSet | None) -> Part:
        part = Part(kind="base", path=name)
        if self._run.dry_run or not (before and after):
            return part
        if not (before.next_base and after.next_base):
            if before.next_base or after.next_base:
                part.remarks.append(f"Its base would {'be replaced' if after.next_base else 'stay as it was'}.")
            return part
        if before.next_base.checksum == after.next_base.checksum():
            return part
        tables = self._next_base_of(before.next_base, name), after.next_base
        part.before, part.after = (table.count() for table in tables)
        layouts = list(map(Layout.of, tables))
        shapes = [{item.name: item for item in layout.schema} for layout in layouts]
        part.remarks += _remarks_on_shapes(shapes[0], shapes[1], ordered=False)
        sides = [records.in_base(table, self._zone) for table in tables]
        if are_identical(*sides):
            return part
        if layouts[1].has_key_of(layouts[0]):
            _note(part, self._differ.compare_bases(*tables))
        else:
            key = next((layout.key for layout in layouts if all(set(layout.key) <= set(side) for side in shapes)), ())
            self._fill(part, sides[0], sides[1], key, shapes)
        return part

    def _next_base_of(self, snapshot: models.Snapshot, name: str) -> TableFile:
        try:
            return snapshot.verified_table()
        except UnreadableTable as error:
            raise self._rerun.shelf.lacks(None, f'What "{name}" stored', str(error).rstrip(".")) from None

    def _fill(
        self,
        part: Part,
        before: Records,
        after: Records,
        key: Sequence[str],
        shapes: Sequence[dict[str, Attribute]] = (),
    ) -> None:
        old, new = shapes or (before.attributes(), after.attributes())
        attributes = [
            Attribute(name, multivalued=any(name in side and side[name].multivalued for side in (old, new)))
            for name in {**new, **old}
        ]
        _note(part, self._differ.compare(before, after, attributes, key))


def _note(part: Part, found: Found) -> None:
    counts = found.change_set.counts
    part.gained, part.missed, part.changed = counts["new"], counts["deleted"], counts["changed"]
    part.changed_attributes, part.naming = found.change_set.changed_attributes, found.naming
    part.table = found.change_set.changes.path.name if found.change_set.changes else ""


def _paired(before: list[Outflow], after: list[Outflow]) -> Iterator[Pair]:
    """By their paths, then renamed ones by their settings. A line has one ending point, whichever component that is."""
    before, after = list(before), list(after)
    for same in (_by_path, _by_settings):
        for one in list(after):
            if other := next((flow for flow in before if same(flow) == same(one)), None):
                before.remove(other)
                after.remove(one)
                yield other, one
    yield from ((flow, None) for flow in before)
    yield from ((None, flow) for flow in after)


def _by_path(flow: Outflow) -> object:
    return flow.kind if flow.kind == Kind.END else (flow.path, flow.type)


def _by_settings(flow: Outflow) -> object:
    return flow.type, flow.settings


def _differing_settings(before: Outflow, after: Outflow) -> list[str]:
    names = {**before.settings, **after.settings}
    return [name for name in names if before.settings.get(name) != after.settings.get(name)]


def _written(*flows: Outflow | None) -> Collection[str] | None:
    """The attributes that a target writes to a file or table, or None for all. Its file shows what macros read."""
    names: set[str] = set()
    for flow in filter(None, flows):
        if flow.type not in ("file_target", "connection_target") or not flow.settings.get("columns"):
            return None
        names |= {column["attribute"] for column in flow.settings["columns"]}
        names.add(flow.settings.get("file_per", ""))
    return names


def _remarks_on_shapes(before: dict[str, Attribute], after: dict[str, Attribute], ordered: bool) -> list[str]:
    retyped = (name for name in after if name in before and before[name].shape != after[name].shape)
    remarks = [f'"{name}" would be {after[name].shape}, not {before[name].shape}.' for name in retyped]
    if added := [name for name in after if name not in before]:
        remarks.append(f"The records would also have {listed(added)}.")
    if gone := [name for name in before if name not in after]:
        remarks.append(f"The records would no longer have {listed(gone)}.")
    if ordered and not (added or gone) and list(before) != list(after):
        remarks.append("The attributes would come in another order.")
    return remarks
