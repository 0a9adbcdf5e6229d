"""A request that works for each operation on replays."""

from tests.collectorweb.api.test_description import sent


def working_requests(world):
    of_the_line = {"path_parameters": {"line_id": world.line.pk}}
    return {
        "list_replays": of_the_line,
        "start_replay": of_the_line | sent({"runs": [world.run.pk]}),
        "get_replay": {"path_parameters": {"id": world.replay.pk}},
        "cancel_replay": {"path_parameters": {"id": world.waiting_replay.pk}},
        "list_replayed_records": {"path_parameters": {"id": world.replay.pk, "run": world.run.pk, "number": 1}},
    }
