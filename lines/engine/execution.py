"""Takes a planned line from its first record to its last."""

from collections.abc import Callable
from contextlib import closing

from lines.engine.batch import Batch
from lines.engine.causes.notes import DropNotes
from lines.engine.sequencer import Sequencer
from lines.engine.step import Plan
from lines.engine.tracing import Trace


def execute(plan: Plan, sink: Callable[[Batch], None] = lambda batch: None, trace: Trace | None = None) -> None:
    """Gives `sink` what leaves the ending point. All else that comes of the run is left in its context."""
    run, drops = plan.line.run, DropNotes()
    if trace is None and not plan.errors:
        plan.show_to(drops)
    try:
        with closing(Sequencer(plan, trace).run()) as batches:
            for batch in batches:
                sink(batch)
        for gatherer in run.gatherers.values():
            gatherer.finish()
        if trace is None:
            drops.write_causes(run)
    finally:
        for gatherer in run.gatherers.values():
            gatherer.close()
        run.events.close()
