"""Follows commits. Without a team it costs one query, and imports no more."""

from typing import Any

from collectorweb import registry
from collectorweb.models import Silo, Team
from lines.models import Commit, Run
from lines.runs.signals import moving_bases, storing_run


def connect() -> None:
    moving_bases.connect(_on_moving_bases)
    storing_run.connect(_on_storing_run)


def _on_moving_bases(commit: Commit, moves: dict[tuple[str, str], Any], **signal: Any) -> None:
    loads = [(path, snapshot) for (path, _), snapshot in moves.items() if snapshot and path in registry.load_paths]
    if loads and (commit.line.team_id or Team._base_manager.exists()):
        from teams.silos import admit_loads

        admit_loads(commit.line, loads)


def _on_storing_run(run: Run, **signal: Any) -> None:
    if Silo._base_manager.exists():
        from teams.holding import hold_if_it_sees_less

        hold_if_it_sees_less(run)
