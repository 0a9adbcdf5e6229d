"""What the audit log notes of lines, runs and reports. Reasons and comments stay out, as they may quote a record."""

from typing import Any

from django.db.models.signals import pre_save
from django.dispatch import receiver

from collectorweb.audit import AuditKind, record
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each
from collectorweb.audit.watching import Watch, on_new
from lines.models import Commit, Line, Revision, Run
from lines.models.review import Clearing, Decision, SignOff
from lines.models.standing import StandingDecision

DECISION, EXPORT, OPERATION = AuditKind.DECISION, AuditKind.EXPORT, AuditKind.OPERATION

ROUTES = {
    **each(
        "line_import line_from_upload starter starter_columns starter_new_connection starter_add_tables line_new "
        "line_clear_base line_duplicate line_archive line_take_over line_package line_variables_save clear_flag "
        "end_standing_decision run_decide make_standing_decision run_approve run_reject run_same_records run_sign_off "
        "run_roll_back lines.editor.publishing_views.publish lines.editor.views.clear_base api:document api:publish "
        "api:take_over api:import api:approve api:reject api:same_records api:sign_off api:expect "
        "api:end_standing_decision api:clear_flag",
        RECORDS_ITSELF,
    ),
    **each("line_from_file line_import_draft line_revision_restore api:draft api:validate", NOT_LOGGED),
    **{
        f"lines.editor.{view}": NOT_LOGGED
        for view in "views.form views.change views.save views.inspect views.preview views.import_file "
        "canvas_views.debug canvas_views.copy canvas_views.follow_run publishing_views.review sample_views.upload "
        "sample_views.samples sample_views.use_sample sample_views.discard_sample".split()
    },
    **each("line_run api:start lines.editor.canvas_views.start_run", Noted(OPERATION, "started a run of the line")),
    **each("run_cancel api:cancel", Noted(OPERATION, "cancelled the run")),
    "line_upload": Noted(OPERATION, "uploaded to the line"),
    "line_delete_file": Noted(OPERATION, "deleted a file of the line"),
    "PUT api:file": Noted(OPERATION, "uploaded the file", "{name} to {line_id}"),
    "DELETE api:file": Noted(OPERATION, "deleted the file", "{name} of {line_id}"),
    "delivery_retry": Noted(OPERATION, "asked for another attempt at the delivery"),
    "delivery_discard": Noted(DECISION, "discarded the delivery"),
    **each("line_file api:file", Noted(EXPORT, "downloaded the file", "{name} of {line_id}")),
    **each("line_export line_export_with_passphrase api:export", Noted(EXPORT, "exported the line")),
    "GET api:document": Noted(EXPORT, "exported the line"),
    "line_revision_export": Noted(EXPORT, "exported the line", "{line_id}, revision {number}"),
    "line_draft_export": Noted(EXPORT, "exported the draft of the line"),
    "line_export_with_bases": Noted(EXPORT, "exported the base snapshots and the line"),
    **each("run_log api:log", Noted(EXPORT, "downloaded the log of the run")),
    **each("run_changes run_records run_lookalikes api:changes", Noted(EXPORT, "exported changes of the run", "{pk}")),
    **each("run_events api:events", Noted(EXPORT, "exported events of the run")),
    "run_decisions": Noted(EXPORT, "exported the decisions on the run"),
}
COMMANDS = {
    **each("import_line clear_base", RECORDS_ITSELF),
    **each("run_line check_line starter write_reference", NOT_LOGGED),
    "export_line": Noted(EXPORT, "exported the line", "{line}"),
}


def _line_settings(line: Line) -> dict[str, object]:
    variables = {f"This server's value of {name}": value or "(empty)" for name, value in line.server_variables.items()}
    return {"Archived": line.archived or None, "In the palette": line.packaged, **variables}


LINES = Watch(Line, AuditKind.SETTING, "line", _line_settings, lambda line: line.id).start()


def _about_run(action: str, run: Run, by: Any, details: str = "") -> None:
    record(DECISION, action, f"{run.pk} of {run.line_id}", by=by, details=details, url=run.get_absolute_url())


@on_new(Revision)
def _published(revision: Revision) -> None:
    if revision.number:
        subject, url = f"{revision.line_id}, {revision}", revision.line.get_absolute_url()
        details = f"SHA-256 {revision.hash}"
        record(AuditKind.PUBLICATION, "published the line", subject, by=revision.author, details=details, url=url)


@receiver(pre_save, sender=Run)
def _held_run_decided(instance: Run, raw: bool, **_: Any) -> None:
    if raw or not instance.decided_at or instance.status == Run.Status.HELD:
        return
    if Run._base_manager.filter(pk=instance.pk, decided_at=None).exists():
        verb = "rejected" if instance.status == Run.Status.REJECTED else "approved"
        _about_run(f"{verb} the held run", instance, instance.decided_by)


@on_new(Commit)
def _bases_moved(commit: Commit) -> None:
    if commit.kind == Commit.Kind.RUN:
        if commit.run and commit.run.holds and not commit.run.decided_at:
            _about_run("overrode the holds of the run", commit.run, commit.author)
    elif commit.kind == Commit.Kind.ROLLBACK and commit.run:
        _about_run("rolled back to the run", commit.run, commit.author)
    elif commit.kind == Commit.Kind.KEY_CHANGE and commit.run:
        _about_run("confirmed that the records are the same in the held run", commit.run, commit.author)
    else:
        verb = "cleared" if commit.kind == Commit.Kind.CLEAR else "replaced"
        url = commit.line.get_absolute_url()
        record(DECISION, f"{verb} base snapshots of the line", commit.line_id, by=commit.author, url=url)


@on_new(Decision)
def _change_decided(decision: Decision) -> None:
    what = "a pattern" if decision.pattern else "a record"
    _about_run(f"{decision.verdict} {what} in the run", decision.change_set.run, decision.author)


@on_new(Clearing)
def _flag_cleared(clearing: Clearing) -> None:
    _about_run("cleared a flag in the run", clearing.flag.change_set.run, clearing.author)


@on_new(SignOff)
def _signed_off(sign_off: SignOff) -> None:
    failed = sign_off.run.status == Run.Status.FAILED
    _about_run("acknowledged the failed run" if failed else "signed off the run", sign_off.run, sign_off.author)


def _about_standing(verb: str, decision: StandingDecision, by: Any, details: str = "") -> None:
    subject, url = f"{decision.pk} of {decision.line_id}", decision.get_absolute_url()
    record(DECISION, f"{verb} the standing decision", subject, by=by, details=details, url=url)


@on_new(StandingDecision)
def _standing_decision_made(decision: StandingDecision) -> None:
    _about_standing("made", decision, decision.author, f"Until {decision.until}.")


@receiver(pre_save, sender=StandingDecision)
def _standing_decision_ended(instance: StandingDecision, raw: bool, **_: Any) -> None:
    if not raw and instance.ended_at and StandingDecision._base_manager.filter(pk=instance.pk, ended_at=None).exists():
        _about_standing("ended", instance, instance.ended_by)
