"""A stored replay, as pages and the API show it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from django.http import Http404

from collectorweb.sensitive.refusal import Withheld
from lines.engine.tables import UnreadableTable
from lines.models import Line
from lines.models.stored import name_in_home, stored_table
from lines.reports.changes import ChangeTable
from lines.runs.publishing import draft_document
from lines.sensitive.hiding import hiding_of
from replays.comparing.result import Counts, Part, Result, Verdict
from replays.comparing.wording import sentence_of, verdict_of
from replays.drafts import fingerprint, require_nothing_hidden
from replays.models import Replay, ReplayedRun

Listed = TypeVar("Listed", Part, Counts)


@dataclass
class Outcome:
    """Making one raises `Withheld` if the line has attributes that are hidden from the present sight."""

    replay: Replay

    def __post_init__(self) -> None:
        require_nothing_hidden(self.replay.line, self.replay.document)
        hiding = hiding_of(self.replay.line_id, self.replay.document)
        if hiding.marks and any(map(hiding.hides, self._attributes())):
            raise Withheld("This replay is not open to you, as its draft read sensitive attributes.")

    def _attributes(self) -> Iterator[str]:
        """A draft can read what it does not name and no run has had, such as all that the ledger holds of a person."""
        for result in self.results:
            for table in [part.table for part in result.parts] + [counts.table for counts in result.comparisons]:
                with suppress(UnreadableTable):  # Then it shows nothing either.
                    yield from self.changes(result.run, table).names() if table else ()

    @classmethod
    def latest_of(cls, line: Line) -> "Outcome | None":
        replay = line.replays.select_related("started_by").first()
        return cls(replay) if replay else None

    @cached_property
    def runs(self) -> list[ReplayedRun]:
        return list(self.replay.runs.all())

    @cached_property
    def results(self) -> list[Result]:
        """Of the runs that are done, the newest first."""
        return [Result.model_validate_json(run.result) for run in self.runs if run.result]

    @property
    def verdict(self) -> Verdict | None:
        """There is none until every run has its result."""
        return verdict_of(self.results) if self.replay.status == Replay.Status.FINISHED else None

    @property
    def sentence(self) -> str:
        replay = self.replay
        if self.verdict:
            return sentence_of(self.results)
        if replay.status == Replay.Status.RUNNING:
            run = next((run for run in self.runs if not run.result), self.runs[-1])
            among = f" ({self.runs.index(run) + 1} of {len(self.runs)})" if len(self.runs) > 1 else ""
            return f"Replaying run {run.run_id}{among}: {replay.records:,} records read."
        return replay.error or ("Waiting for a worker." if replay.is_active else "The replay was cancelled.")

    @property
    def sentences(self) -> list[tuple[Result, str]]:
        return [(result, sentence_of([result])) for result in self.results]

    @property
    def caveats(self) -> list[str]:
        return list(dict.fromkeys(caveat for result in self.results for caveat in result.caveats))

    @cached_property
    def is_stale(self) -> bool:
        return self.replay.fingerprint != fingerprint(draft_document(self.replay.line))

    @cached_property
    def newer_run(self) -> int | None:
        """The last one that has committed since the replay was asked for."""
        later = self.replay.line.runs.filter(committed_at__gt=self.replay.queued_at)
        return later.values_list("pk", flat=True).first()

    def result_of(self, run: int) -> Result:
        if found := next((result for result in self.results if result.run == run), None):
            return found
        raise Http404(f"Replay {self.replay.pk} has no result for run {run}.")

    def changes(self, run: int, table: str) -> ChangeTable:
        """`table` is named by the run's result. Raises `UnreadableTable`."""
        folder = next(replayed.folder for replayed in self.runs if replayed.run_id == run)
        key = self.replay.key if self.result_of(run).encrypted else ""
        return ChangeTable(stored_table(name_in_home(folder / table), key))


def numbered(places: list[Listed], number: int) -> Listed:
    """One of a result's parts or comparisons, counted from 1, that has a table."""
    if not (1 <= number <= len(places) and places[number - 1].table):
        raise Http404(f"There are no records at place {number}.")
    return places[number - 1]
