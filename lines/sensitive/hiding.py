"""What is hidden in one line: the marked attributes, and all that the line makes of them.

Every revision counts, since a run shows the values that earlier ones stored. Nothing is stored for this, so a mark
covers old runs at once, and removing it uncovers them.
"""

import json
from collections.abc import Mapping
from typing import Any

from collectorweb import sight
from collectorweb.sensitive.names import hidden_marks
from lines.sensitive.hidden import NOTHING, Hiding

__all__ = ["NOTHING", "Hiding", "hiding_of"]


def hiding_of(line_id: str, draft: Mapping[str, Any] | None = None) -> Hiding:
    """For the present sight. A `draft` counts as one more revision."""
    if not (marks := hidden_marks()):
        return NOTHING
    from lines.sensitive.working_out import work_out  # A command that hides nothing should not wait for it.

    with sight.seeing(sight.EVERYTHING):
        return work_out(line_id, marks, (json.dumps(draft, ensure_ascii=False),) if draft else ())
