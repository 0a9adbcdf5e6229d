from django.urls import URLPattern, URLResolver, include, path

from findings.views import acting, checks, digest, editing, evidence, finding, lists, overview, privileged, rules
from findings.views.actions import ACTIONS

_of_a_check = [
    path("", checks.check_page, name="check"),
    path("edit/", editing.edit, name="check_edit"),
    path("try/", editing.trial, name="check_trial"),
    path("copy/", checks.copy, name="check_copy"),
    path("switch/", checks.switch, name="check_switch"),
    path("reset/", checks.reset, name="check_reset"),
    path("encrypted/", checks.allow_encrypted, name="check_encrypted"),
    path("revisions/", checks.revisions, name="check_revisions"),
    path("revisions/<int:number>/", checks.revision, name="check_revision"),
    path("revisions/<int:number>/export/", checks.export, name="check_export"),
    path("revisions/<int:number>/restore/", checks.restore, name="check_restore"),
]

_pages: list[URLPattern | URLResolver] = [
    path("", overview.overview, name="findings"),
    path("list/", lists.finding_list, name="finding_list"),
    path("<int:pk>/", finding.finding, name="finding"),
    *(
        path(f"{name.replace('_', '-')}/", acting.act, {"action": action}, name=f"finding_{name}")
        for name, action in ACTIONS.items()
    ),
    path("checks/", checks.check_list, name="checks"),
    path("checks/<line_id:check_id>/", include(_of_a_check)),
    path("check-now/", overview.check_now, name="check_now"),
    path("new-check/", editing.edit, name="check_new"),
    path("new-check/try/", editing.trial, name="check_new_trial"),
    path("new-check/import/", editing.import_check, name="check_import"),
    path("privileged/", privileged.privileged, name="privileged"),
    path("privileged/mark/", privileged.mark, name="privileged_mark"),
    path("privileged/<int:pk>/unmark/", privileged.unmark, name="privileged_unmark"),
    path("rules/", rules.rule_table, name="rules"),
    path("rules/add/", rules.add, name="rule_add"),
    path("rules/remove/", rules.remove, name="rule_remove"),
    path("rules/upload/", rules.upload, name="rules_upload"),
    path("rules/replace/", rules.replace, name="rules_replace"),
    path("digest/", digest.digest_page, name="digest"),
    path("evidence/", evidence.evidence, name="evidence"),
    path("evidence/verify/", evidence.verify, name="evidence_verify"),
]

urlpatterns = [path("findings/", include(_pages))]
