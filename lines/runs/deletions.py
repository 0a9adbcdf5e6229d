"""The causes of a comparison's deleted records, as a reader is told them. The run itself has noted them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from collectorweb import sight
from lines.engine.causes.table import NO_ROW, CauseTable, Kind, NotedCause
from lines.engine.columns import Rows
from lines.engine.tables import UnreadableTable
from lines.models import ChangeSet
from lines.models.stored import stored_table
from lines.runs.edits import Edits

_OLDER_RUN = "this run is from before causes were noted"
_UNREADABLE = "the table of causes cannot be read"
_HIDDEN = "it would tell of a sensitive value"


@dataclass(frozen=True)
class DeletionCause:
    kind: Kind
    component: str = ""
    """Its path."""
    component_name: str = ""
    edit: str = ""
    """Such as "revision 7 changed", if the component is not as it was when the base was stored."""
    reason: str = ""
    new_row: int | None = None
    """That of the new record which the deleted one has become."""

    @property
    def by(self) -> str:
        return f'"{self.component_name}"{f", which {self.edit}" * bool(self.edit)}'

    @property
    def label(self) -> str:
        """The same for all records that went the same way."""
        match self.kind:
            case Kind.GONE:
                return f"Gone from the source {self.by}" if self.edit else "Gone from the source"
            case Kind.DROPPED:
                return f"Dropped by {self.by}"
            case Kind.KEY_CHANGED:
                return f"Its key was changed by {self.by}" if self.component else "Its key changed"
            case Kind.UNKNOWN:
                return "The cause is not known"

    @property
    def text(self) -> str:
        if self.kind is Kind.UNKNOWN and self.component:
            return f"{self.label}: {self.by}{',' * bool(self.edit)} {self.reason}."
        return f"{self.label}: {self.reason}." if self.reason else f"{self.label}."


@dataclass(frozen=True)
class Share:
    """The deleted records whose causes have one label."""

    id: str
    """It may stand in an address."""
    cause: DeletionCause
    rows: Rows

    def sentence(self, deleted: int) -> str:
        """For records that were dropped, or whose key changed."""
        cause, one = self.cause, len(self.rows) == 1
        if cause.kind is Kind.DROPPED:
            what = f"{'was' if one else 'were'} dropped by {cause.by}"
        elif cause.component:
            what = f"got another key from {cause.by}"
        else:
            what = f"{'is' if one else 'are'} among the new records under another key"
        return f"{len(self.rows):,} of {deleted:,} {what}"


class Deletions:
    """Its rows are those of the table of changes."""

    def __init__(self, change_set: ChangeSet) -> None:
        self._change_set = change_set
        self._first_row = change_set.new + change_set.changed

    def of(self, row: int) -> DeletionCause | None:
        """None for a record that is not deleted."""
        if row < self._first_row:
            return None
        table, at = self._table, row - self._first_row
        cause = self._causes[int(table.indexes[at])]
        return cause if table.new_rows[at] == NO_ROW else replace(cause, new_row=int(table.new_rows[at]))

    @cached_property
    def shares(self) -> list[Share]:
        """The largest first."""
        alike: dict[str, list[int]] = {}
        for index, cause in enumerate(self._causes if self._change_set.deleted else ()):
            named = cause.component if cause.kind in (Kind.DROPPED, Kind.KEY_CHANGED) else ""
            alike.setdefault(f"{cause.kind}{':' * bool(named)}{named}", []).append(index)
        shares = [
            Share(
                name, self._causes[indexes[0]], self._first_row + np.flatnonzero(np.isin(self._table.indexes, indexes))
            )
            for name, indexes in alike.items()
        ]
        return sorted(shares, key=lambda share: -len(share.rows))

    def rows_with(self, name: str) -> Rows:
        """Those of a share's id, or of all the shares of a kind."""
        found = [share.rows for share in self.shares if name in (share.id, share.cause.kind)]
        return np.sort(np.concatenate([np.arange(0), *found]))

    @property
    def are_hidden(self) -> bool:
        """From the present sight. Telling only the other causes would give these away."""
        if not (self._change_set.deleted and sight.current().hidden_attributes):
            return False
        from lines.sensitive.hiding import hiding_of  # It is only imported once something is hidden.

        hiding, paths = hiding_of(self._change_set.run.line_id), [cause.component for cause in self._stored.causes]
        return hiding.reveals(self._change_set.path) or any(map(hiding.is_telling, filter(None, paths)))

    @cached_property
    def _table(self) -> CauseTable:
        return self._all_unknown(_HIDDEN) if self.are_hidden else self._stored

    @cached_property
    def _stored(self) -> CauseTable:
        try:
            table = CauseTable.beside(stored_table(self._change_set.file, self._change_set.run.key))
        except UnreadableTable:
            return self._all_unknown(_UNREADABLE)
        return table or self._all_unknown(_OLDER_RUN)

    def _all_unknown(self, reason: str) -> CauseTable:
        count = self._change_set.deleted
        return CauseTable(
            [NotedCause(Kind.UNKNOWN, reason=reason)], np.zeros(count, np.int64), np.full(count, NO_ROW), []
        )

    @cached_property
    def _causes(self) -> list[DeletionCause]:
        edits = Edits(self._change_set)
        return [self._told(self._in_view_of(edits, noted), edits) for noted in self._table.causes]

    def _in_view_of(self, edits: Edits, noted: NotedCause) -> NotedCause:
        """A record that is still there may have come as new, under a key that is now made otherwise."""
        if noted.kind is Kind.GONE and self._change_set.new:
            for path in self._table.key_makers:
                if edits.of(path):
                    return NotedCause(Kind.UNKNOWN, path, "has a part in the key, so it may be among the new records")
        return noted

    def _told(self, noted: NotedCause, edits: Edits) -> DeletionCause:
        path, components = noted.component, self._change_set.run.components
        name = next((item["name"] for item in components if item["path"] == path), "") or path
        return DeletionCause(noted.kind, path, name, edits.of(path) if path else "", noted.reason)
