"""The audit log's operations work without any parameter."""


def working_requests(world):
    return {"list_audit_entries": {"query": {"search": "created"}}}
