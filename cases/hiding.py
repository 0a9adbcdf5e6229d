"""A case holds values as they are, so it is shown whole or not at all."""

from collections.abc import Iterable

from cases.models import StoredCase
from collectorweb import sight
from collectorweb.sensitive.names import folded
from collectorweb.sensitive.refusal import Withheld
from lines.models import Line
from lines.sensitive.hiding import hiding_of


def why_withheld(line: Line, cases: Iterable[StoredCase]) -> str:
    """Empty if the viewer may see them. A case may name an attribute that no run of its line has had."""
    if not sight.current().hidden_attributes:
        return ""
    texts = [folded(case.text) for case in cases]
    hiding = hiding_of(line.id, draft=line.draft())
    if hiding or any(name in text for name in hiding.folded_names for text in texts):
        return "The line's cases are not shown to you, as it has sensitive attributes. Ask an admin for the right."
    return ""


def require_shown(line: Line) -> Line:
    if reason := why_withheld(line, line.cases.all()):
        raise Withheld(reason)
    return line
