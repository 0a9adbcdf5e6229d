"""Puts what was followed into words."""

from collections.abc import Iterator
from itertools import count

from collectorweb.declarations.wording import counted, listed
from replays.explaining.explanation import (
    ChangedValue,
    Explanation,
    Outcome,
    Passage,
    RecordPath,
    SourceRecords,
    Values,
)
from replays.explaining.follower import MOST_RECORDS, Follower, has_a_query
from replays.explaining.following import Followed
from replays.explaining.identities import Stop

_ITEMS_SHOWN = 50
_CHARACTERS_SHOWN = 2_000
_VERDICTS = {
    "disputed": "It was not compared, as the records with this key disagree.",
    "repeat": "Another record with this key counts, and has the same values.",
    "overruled": "It does not count, as another record has this key and other values.",
    "keyless": "It was not compared, as it lacks its key.",
    "deleted": "The base has it and no record does, so it is deleted.",
}
_COUNTING = ("new", "changed", "unchanged")


def explanation_of(followed: Followed, doubt: str = "") -> Explanation:
    """`doubt` is a reason from outside why a key that was not seen may have been there."""
    follower = followed.follower
    records = [_path_of(follower, root, bool(followed.error)) for root in follower.roots]
    outcome, component, summary = _conclusion(followed, doubt)
    notes = [f"Only a part is shown: an explanation follows at most {MOST_RECORDS} records."] * (not followed.complete)
    if not follower.seen.serials:
        notes += [f"A record came with nearly this key: {near}." for near in dict.fromkeys(follower.seen.near_keys)]
    return Explanation(
        comparison=follower.sought.path,
        key=follower.sought.values,
        outcome=outcome,
        component=component,
        summary=summary,
        records=records,
        notes=notes,
    )


def source_records_of(followed: Followed) -> SourceRecords:
    follower = followed.follower
    by_source: dict[str, list[Values]] = {path: [] for path in follower.columns}
    for root, values in follower.raw.items():
        by_source[root.step.path].append(values)
    hidden = any(root.step.component.family == "source" and root not in follower.raw for root in follower.roots)
    return SourceRecords(by_source=by_source, columns=follower.columns, complete=followed.complete and not hidden)


def _conclusion(followed: Followed, doubt: str) -> tuple[Outcome, str, str]:
    follower = followed.follower
    seen, path = follower.seen, follower.sought.path
    if seen.arrivals:
        return Outcome.REACHED, "", _arrival(follower)
    if followed.error:
        where = "A record had this key, but the" if seen.serials else "It cannot be told whether the input had it: the"
        return Outcome.UNKNOWN, "", f'{where} run failed before it reached "{path}".'
    if seen.misses:
        miss = max(seen.misses, key=lambda miss: miss.step.tally.rank)
        return (
            Outcome.DROPPED,
            miss.step.path,
            f'It was dropped by "{miss.step.path}"{": " * bool(miss.reason)}{miss.reason}.',
        )
    if step := seen.last_step:
        if has_a_query(step) and not any(root.children for root in follower.roots):
            return Outcome.DROPPED, step.path, f'"{step.path}" read it, but its query gave no record with this key.'
        entered = [stop for stop in follower.identities.stops if stop.step.path == step.path and stop.entering]
        if entered and not any(stop.children for stop in entered):
            return Outcome.DROPPED, step.path, f'It was dropped by "{step.path}".'
        return Outcome.KEY_CHANGED, step.path, f'A record had this key until "{step.path}" changed it.'
    doubt = doubt or ("" if follower.sought.exact else "it may name the records by aliases")
    component, reason = next((found for base, found in follower.doubts.items() if base.path == path), ("", ""))
    if reason := f'"{component}" {reason}' if component else followed.run.lost or doubt:
        return (
            Outcome.UNKNOWN,
            component,
            f'No record reached "{path}" with this key. It cannot be told whether the input had it: {reason}.',
        )
    return (
        Outcome.NOT_IN_INPUT,
        "",
        "This run's input never had it: no record had this key, or would have got it.",
    )


def _arrival(follower: Follower) -> str:
    path, arrivals = follower.sought.path, follower.seen.arrivals
    verdicts = {stop.verdict for stop in follower.identities.stops if stop.step.path == path and stop.has_the_key}
    who = "It" if arrivals == 1 else f"{arrivals:,} records with this key"
    if counting := [kind for kind in _COUNTING if kind in verdicts]:
        return (
            f'{who} reached "{path}", where {"it" if arrivals == 1 else "the one that counts"} was {listed(counting)}.'
        )
    if "disputed" in verdicts:
        return f'{who} reached "{path}". They disagree, so the key was not compared.'
    return f'{who} reached "{path}".'


def _path_of(follower: Follower, root: Stop, failed: bool) -> RecordPath:
    passages: list[Passage] = []
    numbers = count(1)
    pending: list[tuple[Stop, Stop | None, int | None]] = [(*pair, None) for pair in reversed(list(_visits(root)))]
    while pending:
        first, leaving, after = pending.pop()
        passages.append(passage := _passage(follower, first, leaving, next(numbers), after))
        onward = (leaving or first).children
        if not onward:
            passage.ending, passage.dropped = _ending(leaving or first, passage, failed)
        pending += [(*pair, passage.number) for child in reversed(onward) for pair in reversed(list(_visits(child)))]
    return RecordPath(
        position=follower.identities.position_of(root.serial), values=brief(root.values), passages=passages
    )


def _visits(stop: Stop) -> Iterator[tuple[Stop, Stop | None]]:
    """A record's entering a step, paired with each record that left that step for it."""
    leaving = [child for child in stop.children if stop.entering and child.step.path == stop.step.path]
    yield from ((stop, each) for each in leaving)
    if not leaving:
        yield stop, None


def _passage(follower: Follower, first: Stop, leaving: Stop | None, number: int, after: int | None) -> Passage:
    step, last = first.step, leaving or first
    both = [first, leaving] if leaving else [first]
    before = first.parent.values if first.parent and not first.entering else first.values
    transitions = follower.ways_on.get(step.path, {}) | last.transitions
    remarks = [_VERDICTS.get(first.verdict, ""), first.remark]
    if first.left_out:
        remarks.append(f"Not shown: {counted(first.left_out, 'other record')} that came of it here.")
    passage = Passage(
        number=number,
        after=after,
        component=step.path,
        name=step.component.name,
        type=step.component.title(),
        changes=[
            ChangedValue(attribute=name, before=_cut(before.get(name, "")), after=_cut(last.values.get(name, "")))
            for name in before | last.values
            if before.get(name) != last.values.get(name)
        ],
        conditions=[condition for stop in both for condition in stop.conditions],
        lookup=first.lookup,
        events=[event for stop in both for event in stop.events],
        verdict=first.verdict,
        remark=" ".join(filter(None, remarks)),
        transitions=[transitions[index] for index in sorted(transitions)],
    )
    for tried in filter(None, [*passage.conditions, *(way.condition for way in passage.transitions)]):
        tried.values = brief(tried.values)
    for candidate in passage.lookup.candidates if passage.lookup else ():
        candidate.values = brief(candidate.values)
    return passage


def _ending(stop: Stop, passage: Passage, failed: bool) -> tuple[str, bool]:
    """And whether that is a drop."""
    step, taken = stop.step, [way.to for way in passage.transitions if way.taken]
    if stop.ending:
        return stop.ending, stop.dropped
    if failed and (taken or (stop.entering and not stop.verdict)):
        return "The run failed before it went any further.", False
    if taken:
        return f'It waited in "{taken[0]}" to be looked up.', False
    if step.component.id == step.line.definition.end and not step.line.caller and stop.verdict != "deleted":
        return "It left the line at its ending point.", False
    if step.component.family == "target":
        return "It went to this target.", False
    if passage.transitions:
        return "It took none of the transitions.", not step.component.keeps_base
    if stop.entering and has_a_query(step):
        return "It went into the query, none of whose rows can be traced back to it.", False
    if stop.entering and not step.component.keeps_base:
        return "It went no further.", True
    return "Its path ends here.", False


def brief(values: Values) -> Values:
    return {name: _cut(value) for name, value in values.items()}


def _cut(value: str | list[str]) -> str | list[str]:
    if isinstance(value, str):
        return _cut_text(value)
    more = [f"… {len(value):,} in all"] * (len(value) > _ITEMS_SHOWN + 1)
    return [*map(_cut_text, value[: _ITEMS_SHOWN if more else None]), *more]


def _cut_text(text: str) -> str:
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[: _CHARACTERS_SHOWN - 1]}…"
