from django.urls import include, path

from findings.api import acting, checks, evidence, overview, policy, reading

_findings = [
    path("", reading.Findings.as_view(), name="findings"),
    path("folded/", reading.Folded.as_view(), name="findings_folded"),
    path("export/", reading.Export.as_view(), name="findings_export"),
    path("overview/", overview.Overview.as_view(), name="findings_overview"),
    path("digest/", overview.Digest.as_view(), name="findings_digest"),
    path("<int:pk>/", reading.OneFinding.as_view(), name="finding"),
    path("<int:pk>/history/", reading.History.as_view(), name="finding_history"),
    path("fix/", acting.FixFindings.as_view(), name="findings_fix"),
    path("waive/", acting.Waive.as_view(), name="findings_waive"),
    path("end-waiver/", acting.EndWaiver.as_view(), name="findings_end_waiver"),
    path("assign/", acting.Assign.as_view(), name="findings_assign"),
    path("due/", acting.Due.as_view(), name="findings_due"),
    path("comment/", acting.Comment.as_view(), name="findings_comment"),
    path("withdraw/", acting.Withdraw.as_view(), name="findings_withdraw"),
]

_of_a_check = [
    path("", checks.OneCheck.as_view(), name="check"),
    path("document/", checks.Document.as_view(), name="check_document"),
    path("tuning/", checks.Tuning.as_view(), name="check_tuning"),
    path("copy/", checks.Copy.as_view(), name="check_copy"),
    path("encrypted/", checks.Encrypted.as_view(), name="check_encrypted"),
    path("revisions/", checks.Revisions.as_view(), name="check_revisions"),
    path("evaluations/", checks.Evaluations.as_view(), name="check_evaluations"),
]

urlpatterns = [
    path("findings/", include(_findings)),
    path("checks/", checks.Checks.as_view(), name="checks"),
    path("checks/<line_id:check_id>/", include(_of_a_check)),
    path("try-check/", checks.Trial.as_view(), name="try_check"),
    path("check-now/", checks.CheckNow.as_view(), name="check_now"),
    path("privileged/", policy.Marks.as_view(), name="marks"),
    path("privileged/<int:pk>/", policy.OneMark.as_view(), name="mark"),
    path("separation-rules/", policy.Rules.as_view(), name="separation_rules"),
    path("separation-rules/file/", policy.RulesFile.as_view(), name="separation_rules_file"),
    path("evidence-packs/", evidence.Packs.as_view(), name="evidence_packs"),
    path("evidence-packs/verify/", evidence.Verify.as_view(), name="evidence_verify"),
]
