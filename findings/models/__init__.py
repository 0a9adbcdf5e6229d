from findings.models.checks import Check, CheckRevision, Evaluation, Severity
from findings.models.findings import Digest, Event, Finding, Fix, State, Subject, Waiver
from findings.models.policy import Mark, RuleTable

__all__ = [
    "Check",
    "CheckRevision",
    "Digest",
    "Evaluation",
    "Event",
    "Finding",
    "Fix",
    "Mark",
    "RuleTable",
    "Severity",
    "State",
    "Subject",
    "Waiver",
]
