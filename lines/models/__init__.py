from lines.models import review, standing
from lines.models.bases import BaseSnapshot, Commit, Move, Snapshot
from lines.models.deliveries import Delivery
from lines.models.lines import Component, Line, Revision, Transition
from lines.models.runs import ChangeSet, Run

__all__ = [
    "BaseSnapshot",
    "ChangeSet",
    "Commit",
    "Component",
    "Delivery",
    "Line",
    "Move",
    "Revision",
    "Run",
    "Snapshot",
    "Transition",
    "review",
    "standing",
]
