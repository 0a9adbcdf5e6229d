"""Schemathesis calls every operation, in this process, and compares the answers with the OpenAPI description."""

import os
from datetime import timedelta
from urllib.parse import urlsplit

import schemathesis
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.urls import resolve
from django.utils import timezone
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from collectorweb.audit.routes import NOT_LOGGED, declared
from collectorweb.keys import seal
from collectorweb.models import AuditEntry
from ledger.models import SavedQuery
from lines.models import Run
from notifications.models import Destination
from operations.models import Schedule
from tests.lines.reports import support as reports
from tests.security.world import FILE, MARK, key, modules_named, night

EXAMPLES = int(os.environ.get("API_EXAMPLES", "16"))
"""Requests for each operation, of which about half do not fit the description."""
HR_FILE = b"{format: 1, id: hr, start: in, components: [{id: in, type: csv_source, path: hr.csv}]}"
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
CHANGING_NOTHING = {"publish_draft", "withdraw_findings", "reset_check"}
"""Their working requests find nothing to do."""


def must_be_logged(request):
    name, routes = resolve(urlsplit(request.url).path).view_name, declared("ROUTES")
    return request.method != "GET" and routes.get(f"{request.method} {name}", routes.get(name)) != NOT_LOGGED


def sent(body):
    return {"body": body, "media_type": "application/json"}


def working_requests(world):
    """Random ids find nothing, so each operation also has a request that works, and lends its parts to the others."""
    line, run = {"line_id": "hr"}, {"id": world.run.pk}
    account = {"query": {"concept": "account", "silo": MARK, "id": key(13)}}
    document = {"body": world.line.published.document | {"id": "copy"}, "media_type": "application/json"}
    reason = {"body": {"reason": "Seen."}, "media_type": "application/json"}
    copy, spare = {"path_parameters": {"line_id": "copy"}}, {"path_parameters": line | {"name": "spare.csv"}}
    (world.line.uploads / "old.csv").touch()
    Run.objects.filter(pk=world.queued.pk).delete()
    zeros = reports.nights(reports.publish(line={"id": "zeros"}), "id\n01\n", "id\n1\n")
    rejected = night(world.line, [1], "new")
    spare_schedule = Schedule.objects.create(line=world.line, cron="0 4 * * *")
    spare_destination = Destination.objects.create(name="spare", address=seal(b""))
    destination, schedule = ({"path_parameters": {"id": row.pk}} for row in (world.destination, world.schedule))
    world.destination.kind = "slack"
    world.destination.set_secrets({"url": "https://chat.example.test"})
    world.destination.save()
    chat = {"name": "chat", "kind": "teams", "settings": {"url": "https://chat.example.test"}}
    expected = {"pattern": world.pattern.id, "reason": "Seen.", "until": str(timezone.localdate() + timedelta(days=7))}
    return {
        "create_destination": sent(chat),
        "get_destination": destination,
        "change_destination": destination | sent({"topics": ["held"]}),
        "test_destination": destination,
        "delete_destination": {"path_parameters": {"id": spare_destination.pk}},
        "create_schedule": sent({"line": "hr", "times": "weekdays at 06:00"}),
        "get_schedule": schedule,
        "change_schedule": schedule | sent({"enabled": False}),
        "delete_schedule": {"path_parameters": {"id": spare_schedule.pk}},
        "publish_document": copy | document,
        "replace_draft": copy | document,
        "publish_draft": copy,
        "take_over_line": sent({"revision": world.line.published.number}),
        "export_line": sent({}),
        "import_line": copy | {"body": {"file": HR_FILE, "replace": True}, "media_type": "multipart/form-data"},
        "validate_document": document,
        "download_file": {"path_parameters": line | {"name": FILE}},
        "upload_file": spare | {"body": b"id\n", "media_type": "application/octet-stream"},
        "delete_file": {"path_parameters": line | {"name": "old.csv"}},
        "reject_run": {"path_parameters": {"id": rejected.pk}} | reason,
        "approve_run": {"path_parameters": {"id": world.held.pk}} | reason,
        "confirm_same_records": {"path_parameters": {"id": zeros.pk}} | sent({"reason": "Seen."}),
        "list_lookalikes": {"path_parameters": {"id": zeros.pk, "change_set": zeros.change_sets.get().pk}},
        "list_changes": {"path_parameters": run | {"change_set": world.change_set.pk}},
        "list_patterns": {"path_parameters": run | {"change_set": world.change_set.pk}},
        "make_standing_decision": {"path_parameters": run | {"change_set": world.change_set.pk}} | sent(expected),
        "get_standing_decision": {"path_parameters": {"id": world.standing.pk}},
        "end_standing_decision": {"path_parameters": {"id": world.standing.pk}},
        "clear_flag": {"path_parameters": {"id": world.flag.pk}} | reason,
        "list_records": {"query": {"concept": "account"}},
        "get_record": account,
        "list_holders": {"query": {"concept": "group", "silo": MARK, "id": f"{key(2)}s"}},
        "list_access": account,
        "list_history": account,
        "list_findings": {"query": {"check": "references"}},
        "search_ledger": {"query": {"search": key(13)}},
        "list_access_changes": {"query": {"since": str(timezone.localdate())}},
        "query_ledger": sent({"sql": "FROM accounts"}),
        "export_ledger_query": sent({"sql": "FROM accounts"}),
        "save_query": sent({"name": "All", "sql": "FROM accounts"}),
        "get_saved_query": {"path_parameters": {"id": world.query.pk}},
        "replace_saved_query": {"path_parameters": {"id": world.query.pk}} | sent({"name": "Mine", "sql": "SELECT 1"}),
        "delete_saved_query": {"path_parameters": {"id": SavedQuery.objects.create(name="Spare").pk}},
        "get_connection": {"path_parameters": {"identifier": "Staff"}},
    }, line | run


def test_the_description_is_valid_and_complete(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "openapi.yaml")
    assert "operationId: start_run" in (tmp_path / "openapi.yaml").read_text()


def test_every_answer_fits_the_description_and_none_is_a_server_error(world, monkeypatch):
    monkeypatch.setattr("notifications.sending._carry", lambda *_: None)  # A random address must get no message.
    headers = {"Authorization": f"Bearer {world.token_text}"}
    description = schemathesis.openapi.from_wsgi("/api/schema/", get_wsgi_application(), headers=headers)
    description.config.generation.update(with_security_parameters=False)
    operations = {found.ok().definition.raw["operationId"]: found.ok() for found in description.get_all_operations()}
    requests, usual = working_requests(world)
    for part in modules_named("api_requests"):
        requests |= part.working_requests(world)
    requests["cancel_run"] = {"path_parameters": {"id": Run.objects.latest("pk").pk + 1}}  # That of start_run.

    not_logged, refused = set(), {}
    # Approving makes the other held run out of date.
    for name in sorted(operations, key=lambda name: name == "approve_run"):
        path = {part: value for part, value in usual.items() if f"{{{part}}}" in operations[name].path}
        requests[name] = {"path_parameters": path} | requests.get(name, {})
        entries = AuditEntry.objects.count()
        answer = operations[name].Case(**requests[name]).call_and_validate(headers=headers, checks=CHECKS)
        if answer.status_code >= 300:
            refused[name] = answer.text
        if must_be_logged(answer.request) and AuditEntry.objects.count() == entries:
            not_logged.add(name)
    assert not refused, "\n".join(f"{name}: {text}" for name, text in refused.items())
    assert not_logged <= CHANGING_NOTHING, "These left no entry in the audit log."
    for name, operation in operations.items():
        fuzz(operation, requests[name], headers)


def fuzz(operation, working, headers):
    @seed(1)
    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(st.one_of(*map(operation.as_strategy, GenerationMode)), st.integers(0, 3))
    def call(case, lent):
        if lent:
            case.path_parameters = working["path_parameters"]
        if lent > 1:
            case.query = {**(case.query or {}), **working.get("query", {})}
        case.call_and_validate(headers=headers, checks=CHECKS)

    call()
