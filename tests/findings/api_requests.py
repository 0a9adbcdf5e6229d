"""For each operation of the API, a request that works in the world of tests/security."""

import io

from django.utils import timezone

from findings.checks.documents import STARTER, data_of, definition_of, parse_check
from findings.evidence.pack import write_pack
from findings.saving import save_check
from tests.ledger.support import publish
from tests.security.world import MARK, key


def _sent(body, media_type="application/json"):
    return {"body": body, "media_type": media_type}


def working_requests(world):
    publish("tickets", [{"type": "finding_source"}])
    save_check(None, definition_of(world.finding.of_check.current.document | {"fix_line": "tickets"}))
    today, pack = timezone.localdate(), io.BytesIO()
    write_pack(pack, today, today, world.owner)
    finding, check = {"path_parameters": {"id": world.finding.pk}}, {"path_parameters": {"check_id": "marked"}}
    builtin, document = {"path_parameters": {"check_id": "dormant"}}, _sent(data_of(parse_check(STARTER.encode())))
    chosen, why = {"ids": [world.finding.pk]}, {"reason": "Seen."}
    rows = [{"rule": "Pay", "access": name} for name in ("Enter", "Approve")]
    return {
        **dict.fromkeys(["get_finding", "list_finding_events"], finding),
        **dict.fromkeys(["get_check", "get_check_document", "list_check_revisions", "list_evaluations"], check),
        "fix_findings": _sent({"filter": {"check": world.finding.of_check_id}}),
        "waive_findings": _sent(chosen | why | {"until": str(today)}),
        "end_waivers": _sent(chosen),
        "assign_findings": _sent(chosen | {"owner": "owner"}),
        "set_due_date": _sent(chosen | {"due_on": str(today)}),
        "comment_on_findings": _sent(chosen | {"text": "Seen."}),
        "withdraw_findings": _sent(chosen | why),
        "switch_check": builtin | _sent({"enabled": False}),
        "reset_check": builtin,
        "copy_check": builtin | _sent({"id": "copy"}),
        "allow_encrypted_loads": builtin | _sent({"allowed": True}),
        "save_check": {"path_parameters": {"check_id": "generic-logins"}} | document,
        "try_check": document,
        "mark_privileged": _sent({"concept": "permission", "silo": MARK, "record_id": key(2)}),
        "unmark_privileged": {"path_parameters": {"id": world.mark.pk}},
        "replace_separation_rules": _sent({"rows": rows}),
        "upload_separation_rules": _sent({"file": b"rule,first,second\nPay,a,b\n"}, "multipart/form-data"),
        "make_evidence_pack": _sent({"first_day": str(today), "last_day": str(today)}),
        "verify_evidence_pack": _sent({"file": pack.getvalue()}, "multipart/form-data"),
    }
