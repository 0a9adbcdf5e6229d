"""The models that no team bounds, and why. An app's `routes` module may list its own in `OPEN_MODELS`."""

from tests.security.world import modules_named

_OF_THE_INSTALLATION = "Only the installation's admins are shown it."

OPEN_MODELS = {
    "collectorweb.Token": "It is its user's.",
    "collectorweb.Submission": "It is found only by the form that was sent.",
    "collectorweb.AuditEntry": _OF_THE_INSTALLATION,
    "collectorweb.SensitiveAttribute": "A mark is a name, and holds for the whole installation.",
    "connections.Connector": _OF_THE_INSTALLATION,
    "operations.WorkerCluster": _OF_THE_INSTALLATION,
    "lines.Snapshot": "It is reached only through a base, a move or a comparison.",
    "ledger.SavedQuery": "It is shared with all, and answers from the loads in each reader's sight.",
    "findings.Check": "It is asked of every silo.",
    "findings.CheckRevision": "It is asked of every silo.",
    "findings.Evaluation": "Its fields leave out what it says of other teams.",
    "findings.RuleTable": "Its field leaves out the rows of other teams' silos.",
    "findings.Waiver": "It is reached only through a finding.",
    "findings.Digest": "It holds only a day and a number.",
    "findings.Pack": "It holds only days, an author and a hash.",
    **{name: why for part in modules_named("routes") for name, why in getattr(part, "OPEN_MODELS", {}).items()},
}
