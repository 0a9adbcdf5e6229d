"""Set-up that no file holds would be missed only in production, so each model has to be placed."""

from django.apps import apps
from django.conf import settings

from configuration.kinds import KINDS

HISTORY = {
    "collectorweb": "AuditEntry",
    "lines": "Run Snapshot BaseSnapshot Commit Move ChangeSet Decision Clearing SignOff Coverage Delivery",
    "findings": "Evaluation Finding Subject Fix Event Digest Handover Pack",
    "plans": "Plan Decision SentRequests",
    "reviews": "Round FrozenSilo Act Revocation Reviewer Link Mail",
    "notifications": "Notice",
    "replays": "KeptContent KeptRun Replay ReplayedRun",
}
LEFT_OUT = {
    "decisions on one installation's records": "lines.StandingDecision findings.Waiver",
    "who may sign in": "collectorweb.Token signin.Provider signin.ClaimRule signin.SecondFactor signin.Policy",
    "passing state": "collectorweb.Submission operations.WorkerCluster configuration.Baseline",
}


def test_every_model_is_exported_or_is_history_or_is_left_out_on_purpose():
    placed = [label for kind in KINDS for label in kind.models if label != "auth.User"]
    placed += [f"{app}.{name}" for app, names in HISTORY.items() for name in names.split()]
    placed += [label for labels in LEFT_OUT.values() for label in labels.split()]
    ours = {"collectorweb", *settings.PRODUCT_APPS}
    assert sorted(placed) == sorted(model._meta.label for model in apps.get_models() if model._meta.app_label in ours)
