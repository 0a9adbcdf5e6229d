from findings.models.checks import Check, CheckRevision, Evaluation, Severity
from findings.models.findings import Digest, Event, Finding, Fix, State, Subject, Waiver
from findings.models.handovers import UNDER_WAY, UNFINISHED, Handover, Pack, Progress
from findings.models.policy import Mark, RuleTable

__all__ = [
    "UNDER_WAY",
    "UNFINISHED",
    "Check",
    "CheckRevision",
    "Digest",
    "Evaluation",
    "Event",
    "Finding",
    "Fix",
    "Handover",
    "Mark",
    "Pack",
    "Progress",
    "RuleTable",
    "Severity",
    "State",
    "Subject",
    "Waiver",
]
