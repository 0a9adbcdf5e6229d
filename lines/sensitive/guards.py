"""What is refused whole to someone without the right, since nothing in it can be hidden reliably."""

from collections.abc import Mapping
from typing import Any

from collectorweb import sight
from collectorweb.sensitive.refusal import Withheld
from lines.models import Line, Run
from lines.sensitive.hiding import hiding_of
from lines.sensitive.texts import MESSAGE, may_quote_hidden_values

_RUNS_RECALLED = 100


def require_readable_log(run: Run) -> None:
    if sight.current().hidden_attributes and may_quote_hidden_values(run):
        raise Withheld("The log is not open to you, as it may quote sensitive values.")


def require_readable_files(line_id: str) -> None:
    """A file is only bytes. That it has nothing sensitive is known once the line has read its files, and found none."""
    hiding = hiding_of(line_id)
    hiding.require_nothing_hidden("Downloading or copying its files and bases")
    if not hiding.has_been_read:
        raise Withheld("The line has not run yet, so it is not known whether its files have sensitive attributes.")


def problems_shown(line_id: str, problems: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A check reads the start of each input, so a problem may quote it."""
    return [problem | {"text": MESSAGE} for problem in problems] if hiding_of(line_id) else problems


def require_may_supply_files(line_id: str) -> None:
    """A file of guesses would show, record by record, which of them differ from the base."""
    hiding_of(line_id).require_nothing_hidden("Uploading a file")


def require_may_set_variables(line_id: str, values: Mapping[str, str], usual: Mapping[str, str]) -> None:
    """A line may compare a variable with a hidden value. What a run has had already asks nothing new."""
    earlier = Run.objects.filter(line=line_id).values_list("variables", flat=True)[:_RUNS_RECALLED]
    if values != usual and (hiding := hiding_of(line_id)) and dict(values) not in earlier:
        hiding.require_nothing_hidden("Setting its variables")


def require_may_publish(line_id: str, document: Mapping[str, Any]) -> None:
    """Whoever decides what a line does can have it copy, print or test any value."""
    if not sight.current().hidden_attributes:
        return
    hiding_of(line_id, document).require_nothing_hidden("Publishing or running a draft")
    for caller in _callers_of(line_id):
        if hiding_of(caller):
            raise Withheld("Publishing this line is not open to you, as a line with sensitive attributes calls it.")


def _callers_of(line_id: str) -> set[str]:
    """The published lines that call it, however many lines lie between."""
    from lines.sensitive.working_out import flows_in  # Every command that publishes imports this module.

    with sight.seeing_every_team():
        published = dict(Line.objects.exclude(published=None).values_list("pk", "published__text"))
    calls = {line: set(flows_in(text).calls.values()) for line, text in published.items() if '"line"' in text}
    found, pending = set[str](), [line_id]
    while pending:
        called = pending.pop()
        fresh = {line for line, own in calls.items() if called in own} - found
        found |= fresh
        pending += fresh
    return found
