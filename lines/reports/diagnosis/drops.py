"""Deleted records that the input still has, and that the line itself kept from the comparison."""

from collections.abc import Iterator, Sequence

from lines.engine.causes.table import Kind
from lines.models import ChangeSet
from lines.reports.diagnosis.cause import Cause
from lines.reports.patterns.folding import Folded
from lines.runs.deletions import Deletions, Share

_LEAST_SHARE = 0.25
_TITLES = {
    Kind.DROPPED: "The line dropped records that are still in its input",
    Kind.KEY_CHANGED: "The line changed keys",
}


def dropped_by_the_line(change_set: ChangeSet, patterns: Sequence[Folded]) -> Iterator[Cause]:
    for share in Deletions(change_set).shares:
        cause = share.cause
        if cause.kind in _TITLES and cause.component and len(share.rows) >= _LEAST_SHARE * change_set.deleted:
            pattern = next(
                (found.id for found, rows in patterns if rows[0] == share.rows[0] and found.rule == cause.kind), ""
            )
            evidence = [f"{share.sentence(change_set.deleted)}."]
            yield Cause(cause.kind.replace("_", " "), _TITLES[cause.kind], evidence, _advice(share), pattern=pattern)


def _advice(share: Share) -> str:
    if share.cause.edit:
        return "Approve if that edit was meant to do this. If not, reject this run, and have an editor mend the line."
    return (
        "That step is as it was, so the records' values, or what they are looked up in, have changed. Open one and "
        "choose Why? Approve if they should really go."
    )
