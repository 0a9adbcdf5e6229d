"""A finished replay whose draft changes a value, and one that waits."""

from django.contrib.auth.models import User

from replays.jobs.queue import queue_replay
from tests.replays.support import finished
from tests.security.world import MARK


def extend(world):
    draft = world.line.draft()
    draft["components"][1]["actions"][1]["value"] = "{dataset.id}z"
    world.replay = finished(queue_replay(world.line, draft, [world.run], world.owner, {MARK: MARK}))
    # It is another person's, since the owner's next replay would take its place.
    world.waiting_replay = queue_replay(world.line, draft, [world.first], User.objects.create_user("replaying"), {})
