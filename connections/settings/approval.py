"""Who must approve the plans that change a connection's system."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import Field

from collectorweb.declarations.base import Declaration
from connections.fulfilment import Action


class Approval(Declaration):
    unattended_operations: list[Action] = Field([], title="Kinds that need no approval")
    """A small plan that has only these kinds of operation is applied by itself. If empty, every plan waits."""
    most_unattended: Annotated[int, Field(ge=1, le=100_000)] = Field(10, title="Most operations without approval")
    """A larger plan waits for approval, whatever its kinds."""
    second_person: bool = Field(False, title="Approver other than the publisher")
    """Whoever published a line, or asked for an undo, cannot approve its plans."""

    tabs: ClassVar = {"Approval": ["unattended_operations", "most_unattended", "second_person"]}

    def lets_go_unattended(self, counts: Mapping[str, int]) -> bool:
        """`counts` are a plan's operations by their kind."""
        return set(counts) <= set(self.unattended_operations) and 0 < sum(counts.values()) <= self.most_unattended
