"""When a comparison's outcome must wait for a person."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from pydantic import Field

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import AttributeName
from collectorweb.declarations.wording import counted, listed

_ALWAYS_PLAUSIBLE = 3


@dataclass(frozen=True)
class Evidence:
    counts: Mapping[str, int]
    base_records: int
    emptied: Mapping[str, tuple[int, int]]
    """For each attribute, on how many records it would be emptied, and how many had it."""
    vanished: list[str] = field(default_factory=list)
    lost: str = ""
    of_a_group: bool = False


class Brake(Declaration):
    hold: bool = True
    """Hold the run for a reviewer when its changes look like a broken input."""
    hold_min_records: int = Field(10, ge=0)
    """The shares below hold a run only when more records than this are concerned."""
    hold_deleted_percent: float = Field(10, ge=0, le=100)
    """Hold when more than this share of the base would be deleted."""
    hold_new_percent: float | None = Field(None, ge=0, allow_inf_nan=False)
    """Hold when the new records exceed this share of the base."""
    hold_changed_percent: float | None = Field(None, ge=0, le=100)
    """Hold when the changed records exceed this share of the base."""
    hold_by: list[AttributeName] = []
    """Apply the brake also to each group of records that have the same values in these attributes, such as a site."""

    def reasons(self, evidence: Evidence) -> Iterator[str]:
        """Why a comparison with a base should be held."""
        deleted, base = evidence.counts["deleted"], evidence.base_records
        whole = "group" if evidence.of_a_group else "base"
        if deleted and deleted == base:
            yield f"It would delete the whole {whole} of {counted(base, 'record')}."
        elif (deleted > _ALWAYS_PLAUSIBLE and 2 * deleted > base) or self._exceeds_limits(
            deleted, self.hold_deleted_percent, base
        ):
            yield f"It would delete {deleted:,} of {counted(base, 'record')} ({deleted / base:.0%})."
        if deleted and evidence.lost:
            yield f"It would delete {counted(deleted, 'record')} after {evidence.lost}."
        for name, (emptied, had) in evidence.emptied.items():
            if emptied > self.hold_min_records and 2 * emptied > had:
                yield f'It would empty "{name}" on {emptied:,} of the {counted(had, "record")} that had it.'
        if evidence.vanished:
            yield f"The source's header no longer has the column of {listed(evidence.vanished)}."
        for kind, percent in (("new", self.hold_new_percent), ("changed", self.hold_changed_percent)):
            if percent is not None and self._exceeds_limits(count := evidence.counts[kind], percent, base):
                yield f"{counted(count, kind + ' record')} are more than {percent:g}% of the {whole} of {base:,}."

    def _exceeds_limits(self, count: int, percent: float, base: int) -> bool:
        return count > self.hold_min_records and 100 * count > percent * base
