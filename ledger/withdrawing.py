"""Finds the loads for which a line no longer has a target. Every run asks, so this imports little."""

from ledger.concepts import LOAD_PATHS
from lines.engine.step import Plan


def withdraw_dropped_loads(plan: Plan) -> None:
    """Has the run delete what its line once loaded, and now has no target for."""
    run = plan.line.run
    for path in sorted(LOAD_PATHS.keys() & run.host.base_paths(plan.line.scope) - run.compared_paths):
        from ledger.loading import Withdrawal  # DuckDB takes long to import.

        run.gatherers[path] = Withdrawal(plan.steps[plan.line.definition.start], LOAD_PATHS[path])
