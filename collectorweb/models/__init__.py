from collectorweb.models.audit import AuditEntry
from collectorweb.models.bounded import Bounded, InSight
from collectorweb.models.sensitive import SensitiveAttribute
from collectorweb.models.submissions import Submission
from collectorweb.models.teams import Membership, Silo, Team
from collectorweb.models.tokens import PREFIX, Token

__all__ = [
    "PREFIX",
    "AuditEntry",
    "Bounded",
    "InSight",
    "Membership",
    "SensitiveAttribute",
    "Silo",
    "Submission",
    "Team",
    "Token",
]
