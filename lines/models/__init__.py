from lines.models import destinations, review, schedules, tokens
from lines.models.bases import BaseSnapshot, Commit, Move, Snapshot
from lines.models.lines import Component, Line, Revision, Transition
from lines.models.runs import ChangeSet, Delivery, Run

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
    "destinations",
    "review",
    "schedules",
    "tokens",
]
