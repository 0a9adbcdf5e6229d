"""For each operation of the API, a request that works in the world of tests/security."""

from cases.documents import case_data


def working_requests(world):
    line = {"path_parameters": {"line_id": world.line.id}}
    body = {"format": 1, "line": world.line.id, "cases": [case_data(world.case.case) | {"description": "Changed."}]}
    return {
        "get_cases": line,
        "test_line": line,
        "replace_cases": line | {"body": body, "media_type": "application/json"},
    }
