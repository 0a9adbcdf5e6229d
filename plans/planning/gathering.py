"""Gathers the wishes of all of a run's targets, and makes a plan for each connection when the run ends."""

import secrets
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from collectorweb.database import renew_connection
from collectorweb.keys import seal
from connections.access import Access
from connections.fulfilment import Operation, Wish
from lines.components.sources.connection import connection_errors
from lines.engine.context import LineContext
from lines.engine.step import Step
from plans.components.base import FulfilTarget
from plans.components.packages import access_for_planning
from plans.models import Plan
from plans.planning.carrying import Unfinished
from plans.planning.drafting import Draft, draft_plan
from plans.wishes import MAX_WISHES, Gathering, LineWish


@dataclass
class _ForConnection:
    step: Step
    """The first of its targets, which errors name."""
    access: Access
    lasting: dict[str, bool] = field(default_factory=dict)
    """By path, whether each of its targets gets only changes."""
    wishes: dict[str, LineWish] = field(default_factory=dict)
    """By their digests."""


class RunPlans(Gathering):
    def __init__(self, line: LineContext, targets: Sequence[Step]) -> None:
        self.drafts: list[Draft] = []
        self._line = line
        self._connections: dict[str, _ForConnection] = {}
        self._finished = False
        for step in targets:
            target = step.component
            assert isinstance(target, FulfilTarget)
            if target.connection.lower() not in self._connections:
                access = access_for_planning(step, target.connection)
                if line.run.dry and access != line.run.host.connection(target.connection):
                    line.run.notes.append(
                        f'Changes are turned off on "{access.identifier}". The plan is as if they were on.'
                    )
                self._connections[target.connection.lower()] = _ForConnection(step, access)
            self._connections[target.connection.lower()].lasting[step.path] = target.gets_only_changes(step)

    def add(self, step: Step, connection: str, wishes: Sequence[LineWish]) -> None:
        known = self._connections[connection.lower()].wishes
        for wish in wishes:
            # Of two that are alike, the later keeps its place, since it may follow a wish for the opposite.
            earlier = known.pop(wish.digest, None)
            stronger = earlier and (not earlier.damaged, earlier.lasts) > (not wish.damaged, wish.lasts)
            known[wish.digest] = earlier if earlier and stronger else wish
        if len(known) > MAX_WISHES:
            raise step.error(
                f'A run may ask for {MAX_WISHES:,} things on "{connection}". Send only the changes, by a data filter.'
            )

    def finish(self) -> None:
        renew_connection()
        for gathered in self._connections.values():
            self._line.run.check_cancelled()
            with connection_errors(gathered.step, gathered.access.identifier):
                self.drafts.append(self._draft(gathered))
        self._finished = True

    def close(self) -> None:
        for draft in [] if self._finished else self.drafts:
            shutil.rmtree(draft.plan.folder, ignore_errors=True)

    def _draft(self, gathered: _ForConnection) -> Draft:
        run, access = self._line.run, gathered.access
        plan = Plan(
            line_id=self._line.definition.id,
            scope=self._line.scope,
            run_number=int(run.run_id),
            connection=access.identifier,
            package=access.package.key,
            system=access.package.system(),
        )
        unfinished = Unfinished(plan)
        if run.key or unfinished.is_encrypted:
            plan.key = seal(secrets.token_bytes(32))
        wishes = unfinished.merged_with(list(gathered.wishes.values()), gathered.lasting, run.change_sets)

        def operations_for(wanted: Sequence[Wish]) -> list[Operation]:
            with closing(access.fulfiller()) as fulfiller:
                plan.most_operations = fulfiller.most_operations
                return fulfiller.plan(wanted)

        draft = draft_plan(plan, wishes, operations_for, unfinished)
        run.log(f'The plan for "{plan.connection}" has {plan.operations:,} operations.')
        return draft
