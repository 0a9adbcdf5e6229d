from tests.security.world import key


def working_requests(world):
    return {"explain_record": {"path_parameters": {"id": world.run.pk}, "query": {"key": key(2)}}}
