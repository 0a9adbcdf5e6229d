"""A replay's result in words."""

from collections.abc import Iterator, Sequence

from collectorweb.declarations.wording import counted, listed
from replays.comparing.result import Part, Result, Verdict

_MOST_PHRASES = 3
_TITLES = {
    "target": 'Records that reach "{}"',
    "wishes": 'What "{}" asks of its system',
    "end": 'Records that leave the ending point "{}"',
    "base": 'Records that "{}" compares',
    "report": 'The change report of "{}"',
    "events": "Events",
}
_WORDS = {
    "target": ("record", "would reach {}", "would miss {}", "would reach {} with other values"),
    "wishes": ("request", "would be made by {}", "would no longer be made by {}", "of {} would change"),
    "report": (
        "row",
        "would be in the report of {}",
        "would leave the report of {}",
        "of the report of {} would change",
    ),
    "events": ("event", "would be raised", "would no longer be raised", "would change"),
}
"""What is counted at a place, and what is said of the gained, the missed and the changed ones."""


def title_of(part: Part) -> str:
    return _TITLES[part.kind].format(part.path)


def labels_of(part: Part) -> dict[str, str]:
    """For each kind of row in its table."""
    if part.kind in ("target", "end", "base"):
        return {"deleted": "Would miss it", "new": "Would reach it", "changed": "Other values"}
    labels = {"deleted": "Only in the run", "new": "Only with the draft"}
    return labels if part.kind == "events" else labels | {"changed": "Other values"}


def verdict_of(results: Sequence[Result]) -> Verdict:
    """The gravest. Nothing differs only if that is known of every run."""
    found = {result.verdict for result in results}
    return next((grave for grave in (Verdict.FAILS, Verdict.DIFFERS) if grave in found), None) or (
        Verdict.SAME if found == {Verdict.SAME} else Verdict.UNKNOWN
    )


def sentence_of(results: Sequence[Result]) -> str:
    """For one run or several, the newest first."""
    verdict = verdict_of(results)
    alike = [result for result in results if result.verdict is verdict]
    if verdict is Verdict.SAME:
        sentence = f"Nothing would have been different in {_runs(results)}"
        return (
            f"{sentence}, but not all of the change was tried." if any(r.caveats for r in results) else f"{sentence}."
        )
    first = alike[0]
    if verdict is Verdict.UNKNOWN:
        return f"{_runs(alike).capitalize()} cannot be replayed: {_first_line(first.error)}"
    unknown = [result for result in results if result.verdict is Verdict.UNKNOWN]
    besides = f"; {_runs(unknown)} cannot be replayed" if unknown else ""
    if verdict is Verdict.FAILS:
        still = "still " if all(result.run_failed for result in alike) else ""
        return f"{_runs(alike).capitalize()} would {still}have failed: {_first_line(first.error).rstrip('.')}{besides}."
    phrases = list(_phrases(first))
    if len(phrases) > _MOST_PHRASES:
        phrases[_MOST_PHRASES:] = [
            f"there {'is' if (more := len(phrases) - _MOST_PHRASES) == 1 else 'are'} {counted(more, 'more difference')}"
        ]
    said = f"{', '.join(phrases[:-1])}, and {phrases[-1]}" if len(phrases) > 1 else phrases[0]
    others = f"; {_runs(alike[1:])} would have been different too" if alike[1:] else ""
    return f"In run {first.run}, {said}{others}{besides}."


def hold_phrase(result: Result) -> str:
    if sorted(result.holds_before) == sorted(result.holds_after):
        return ""
    if result.holds_before and result.holds_after:
        return "the run would be held for other reasons"
    return "the run would be held" if result.holds_after else "the run would no longer be held"


def _phrases(result: Result) -> Iterator[str]:
    if result.run_failed:
        yield "which failed, the draft would have run to its end" + (" and been held" if result.holds_after else "")
        return
    if held := hold_phrase(result):
        yield held
    for found in result.comparisons:
        if found.before and found.after and (deleted := found.after["deleted"]) != found.before["deleted"]:
            yield f'"{found.path}" would report {deleted:,} deleted in place of {found.before["deleted"]:,}'
    for part in result.parts:
        yield from _phrases_of(part)


def _phrases_of(part: Part) -> Iterator[str]:
    name = f'"{part.path}"'
    noun, gained, missed, changed = (words.format(name) for words in _WORDS.get(part.kind, _WORDS["target"]))
    if part.missed:
        yield f"{counted(part.missed, noun)} {missed}"
    if part.gained:
        yield f"{counted(part.gained, f'more {noun}')} {gained}"
    if part.changed:
        yield f"{counted(part.changed, noun)} {changed} ({listed(part.changed_attributes, 3)})"
    if not (part.missed or part.gained or part.changed):
        remark = part.remarks[0].rstrip(".")
        yield f"at {name} {remark[0].lower()}{remark[1:]}"


def _runs(results: Sequence[Result]) -> str:
    *others, last = map(str, sorted(result.run for result in results))
    return f"runs {', '.join(others)} and {last}" if others else f"run {last}"


def _first_line(error: str) -> str:
    return error.partition("\n")[0]
