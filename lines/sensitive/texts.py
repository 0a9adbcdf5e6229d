"""A run's messages for someone without the right. Any of them may quote a record, so they are left out whole."""

import json
import re
from collections import Counter
from typing import Any

from collectorweb.sensitive.marks import hidden_from_author
from collectorweb.sensitive.names import HIDDEN, all_folded
from lines.models import Delivery, Run
from lines.models.review import Decision
from lines.models.standing import StandingDecision
from lines.sensitive.hiding import Hiding, hiding_of

MESSAGE = "This message is hidden from you, as it may quote sensitive values."
_NOTES = "The run's notes are hidden from you, as they may quote sensitive values."
_LOG = "The log is hidden from you, as it may quote sensitive values."
HIDDEN_EVENT = "(hidden event)"
_OWN_EVENTS = {
    *("short record", "bad record", "conversion error", "script error", "unsorted input"),
    *("missing key", "duplicate key", "columns changed", "empty input"),
}
_IS_ONLY_COUNTS = re.compile(
    r"It would delete (the whole base of [\d,]+ records?|[\d,]+ of [\d,]+ records? \(\d+%\))\."
    r"|[\d,]+ (new|changed) records? are more than [\d.]+% of the base of [\d,]+\."
)


def may_quote_hidden_values(run: Run) -> bool:
    """Until a run has opened its sources, it is not known what a line has. Its author may be kept from it, though."""
    if hiding := hiding_of(run.line_id):
        return True
    if hiding.has_been_read:
        return False
    return not hiding.marks <= all_folded(hidden_from_author(run.revision.author, run.revision.created_at))


def event_name(hiding: Hiding, name: str) -> str:
    """A name that is neither the product's nor written in the line was put together by a script, perhaps of values."""
    written = json.dumps(name, ensure_ascii=False)[1:-1]
    quoted = (f'"{written}"', f"'{written}'", f'\\"{written}\\"')
    known = not hiding or name in _OWN_EVENTS or any(form in text for text in hiding.documents for form in quoted)
    return name if known else HIDDEN_EVENT


def run_error(run: Run, error: str) -> str:
    return MESSAGE if may_quote_hidden_values(run) else error


def run_log(run: Run, log: str) -> str:
    return _LOG if may_quote_hidden_values(run) else log


def run_events(run: Run, counts: dict[str, int]) -> dict[str, int]:
    if not (hiding := hiding_of(run.line_id)):
        return counts
    shown: Counter[str] = Counter()
    for name, count in counts.items():
        shown[event_name(hiding, name)] += count
    return dict(shown)


def run_notes(run: Run, notes: list[str]) -> list[str]:
    return [_NOTES] if hiding_of(run.line_id) else notes


def run_holds(run: Run, holds: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if not hiding_of(run.line_id):
        return holds
    return [hold if _IS_ONLY_COUNTS.fullmatch(hold["reason"]) else hold | {"reason": MESSAGE} for hold in holds]


def delivery_error(delivery: Delivery, error: str) -> str:
    return MESSAGE if hiding_of(delivery.run.line_id) else error


def delivery_label(delivery: Delivery, label: str) -> str:
    """A target may name each file after a value."""
    return HIDDEN if hiding_of(delivery.run.line_id).is_telling(delivery.component) else label


def flag_subject(flag: Decision, subject: str) -> str:
    """It was put into words for those who see everything."""
    return "" if hiding_of(flag.change_set.run.line_id) else subject


def standing_text(decision: StandingDecision, text: str) -> str:
    expected, hiding = decision.expectation, hiding_of(decision.line_id)
    names = (expected.attributes or expected.terms[:1]) if expected else []
    if not expected or not any(hiding.hides(name, decision.path) for name in names):
        return text
    what = f"changes of {' / '.join(names)}" if expected.attributes else f"{expected.kind} records, by their {names[0]}"
    return f"Certain {what} {HIDDEN}"


def name_of_findings(run: Run, name: str) -> str:
    return f"{name}-{hiding_of(run.line_id).digest}"
