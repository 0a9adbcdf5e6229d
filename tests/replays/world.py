"""A finished replay whose draft changes a value, and one that waits."""

from replays.jobs.queue import queue_replay
from tests.replays.support import finished
from tests.security.world import MARK


def extend(world):
    draft = world.line.draft()
    draft["components"][1]["actions"][1]["value"] = "{dataset.id}z"
    world.waiting_replay = queue_replay(world.line, draft, [world.first], world.owner, {})
    type(world.waiting_replay).objects.update(cancel_requested=True)  # Or the next would take its place.
    world.replay = finished(queue_replay(world.line, draft, [world.run], world.owner, {MARK: MARK}))
    type(world.waiting_replay).objects.update(cancel_requested=False)
