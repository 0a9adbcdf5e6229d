"""Causes that show in the files that a run read."""

import re
from collections.abc import Iterator
from statistics import median
from typing import Any

from django.db.models import QuerySet
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from collectorweb.declarations.wording import counted
from lines.models import Run
from lines.reports.diagnosis.cause import Cause
from lines.reports.rollbacks import undone_runs
from lines.reports.trends import earlier_runs

_MUCH_SMALLER = 0.85
_RUNS_FOR_THE_USUAL = 5
_RUNS_SEARCHED = 1_000


def smaller_files(run: Run) -> Iterator[Cause]:
    earlier = list(_earlier_with_input(run).values_list("inputs", flat=True)[:_RUNS_FOR_THE_USUAL])
    for family, files in _families(run.inputs).items():
        known = [_counterparts(family, run.inputs, inputs) for inputs in earlier]
        sizes = [sum(file["size"] for file in found) for found in known if found]
        size = sum(file["size"] for file in files)
        # After a drop that a reviewer approved, the last size is the usual one.
        if not sizes or size >= _MUCH_SMALLER * (usual := min(median(sizes), sizes[0])):
            continue
        names = files[0]["name"] if len(files) == 1 else f"The set of {len(files)} files like {files[0]['name']}"
        evidence = (
            f"{names} has {filesizeformat(size)}, which is {size / usual:.0%} of the {filesizeformat(usual)} "
            f"that was usual in the last {counted(len(sizes), 'run')}."
        )
        advice = "If the export or its transfer stopped early, reject this run and get the whole file."
        yield Cause("smaller file", "The file is much smaller than usual", [evidence], advice)


def older_files(run: Run) -> Iterator[Cause]:
    """A file that the last commit read too, such as a list of codes, is simply unchanged."""
    current = _earlier_with_input(run).values_list("inputs", flat=True).first() or []
    suspects = {file["sha256"]: file["name"] for file in run.inputs}
    for file in current:
        suspects.pop(file["sha256"], None)
    seen = run.line.runs.filter(pk__lt=run.pk, dry_run=False, status__in=[Run.Status.SUCCEEDED, Run.Status.REJECTED])
    for older in seen.only("inputs", "status", "scope", "queued_at", "line")[:_RUNS_SEARCHED]:
        for file in older.inputs:
            if name := suspects.pop(file["sha256"], None):
                yield _repeat(name, file["name"], older, run)


def _earlier_with_input(run: Run) -> QuerySet[Run]:
    return earlier_runs(run).exclude(commits__compared_nothing=True)


def _repeat(name: str, old_name: str, older: Run, run: Run) -> Cause:
    day = timezone.localdate(older.queued_at)
    evidence = [f"{name} is byte for byte the {old_name} that run {older.pk} read on {day}."]
    if older.status == Run.Status.REJECTED:
        evidence.append("That run was rejected.")
    elif older.pk in undone_runs(run, before_it=True):
        evidence.append("That run was undone by a rollback.")
    elif older.scope != run.scope:
        evidence.append(f'That run was for the scope "{older.scope}".')
    else:
        evidence.append("Approving would undo the changes that later runs have brought.")
    return Cause("older file", "The file equals an older one", evidence, "Reject this run, and get the current export.")


def _families(inputs: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """Names that differ only in their digits, such as a date, are one export."""
    families: dict[str, list[dict[str, Any]]] = {}
    for file in inputs:
        families.setdefault(re.sub(r"\d+", "0", file["name"]), []).append(file)
    return families


def _counterparts(family: str, now: list[dict[str, Any]], then: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The same export in an earlier run: by its name, or as the only one whose name is not the same."""
    new, old = _families(now), _families(then)
    gone = old.keys() - new.keys()
    if family not in old and len(gone) == len(new.keys() - old.keys()) == 1:
        return old[gone.pop()]
    return old.get(family, [])
