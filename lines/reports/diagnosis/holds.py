"""The causes that the comparison itself has found, and holds the run for."""

from collections.abc import Container, Iterator
from itertools import islice

import numpy as np

from collectorweb.declarations.wording import counted
from lines.engine.compare.garbling import garbled_rows
from lines.engine.compare.keys import as_one_text
from lines.engine.context import HoldCause
from lines.models import ChangeSet
from lines.reports.changes import ChangeTable
from lines.reports.diagnosis.cause import Cause
from lines.reports.lookalikes import lookalikes_of
from lines.reports.patterns.pattern import brief
from lines.reports.review import key_text

_EXAMPLES = 3
_TITLES_AND_ADVICE = {
    HoldCause.GROUP: (
        "One group of records changed as a whole",
        "Approve if that has really happened. If the export left the group out or damaged it, reject this run.",
    ),
    HoldCause.KEY_FORM: (
        "Some keys changed their form",
        "Reject this run and mend the export, unless the keys are meant to have this form from now on.",
    ),
    HoldCause.KEY_CHANGE: (
        "The new key does not identify every record",
        "Reject this run, and choose a key that every record has and no two share.",
    ),
    HoldCause.ENCODING: (
        "Text was read in the wrong encoding",
        "If the new values are the garbled ones, reject this run and set the source's encoding to that of the file. "
        "If they are the mended ones, approve it.",
    ),
    HoldCause.UPGRADE: (
        "This version reads the input better than the last",
        "Approve if the new values are those that the input really has. The next run is then compared with them.",
    ),
}


def known_causes(change_set: ChangeSet, changes: ChangeTable, told: Container[HoldCause | None]) -> Iterator[Cause]:
    """Leaves out those that are `told` already."""
    named = {hold.get("cause") for hold in change_set.run.holds if hold["path"] == change_set.path}
    for cause, (title, advice) in _TITLES_AND_ADVICE.items():
        if cause not in named or cause in told:
            continue
        evidence, examples = [], []
        if cause is HoldCause.ENCODING:
            examples = list(islice(_garbled_values(changes), _EXAMPLES))
        elif cause is HoldCause.KEY_FORM and (pairs := lookalikes_of(change_set)):
            evidence = [
                f"{len(pairs):,} of the {counted(change_set.deleted, 'deleted record')} can be paired with a new one."
            ]
            examples = [[brief(key_text(pair.former_key)), brief(key_text(pair.key))] for pair in pairs[:_EXAMPLES]]
        yield Cause(cause.value, title, evidence, advice, examples)


def _garbled_values(changes: ChangeTable) -> Iterator[list[str]]:
    for name in changes.units:
        if len(rows := np.flatnonzero(changes.changed_in(name))):
            now, before = (as_one_text(changes.texts(name, rows, old)) for old in (False, True))
            for row in garbled_rows(now, before)[:_EXAMPLES].tolist():
                yield [brief(before[row].as_py()), brief(now[row].as_py())]
