"""What the marks come to for someone without the right, so that an admin can see that they do what was meant."""

from dataclasses import dataclass

from collectorweb.declarations.wording import did_you_mean
from collectorweb.models import SensitiveAttribute
from collectorweb.sensitive.marks import as_an_outsider, marks
from collectorweb.sensitive.names import is_among
from findings.models import Check
from findings.sensitive import withheld_checks
from ledger.concepts import LOAD_PATHS, Concept
from ledger.sensitive import ledger_hiding
from lines.models import Line
from lines.sensitive.flows import PLANS
from lines.sensitive.hiding import Hiding, hiding_of
from lines.sensitive.working_out import names_read_by


@dataclass(frozen=True)
class LineEffect:
    line: Line
    marked: list[str]
    derived: list[str]
    """The attributes that it makes from those."""
    hidden_whole: list[str]
    """The components at which every value is hidden."""


@dataclass(frozen=True)
class MarkEffect:
    mark: SensitiveAttribute
    lines: list[Line]
    hint: str
    """For a mark that no line has: a name that may have been meant."""


class Effects:
    def __init__(self) -> None:
        lines = list(Line.objects.all())
        self.known_names = sorted({name for line in lines for name in names_read_by(line.pk) or ()}, key=str.casefold)
        """Those of the attributes that the lines' sources have given."""
        with as_an_outsider():
            self.lines = [_in_line(line, hiding) for line in lines if (hiding := hiding_of(line.pk))]
            ledger = ledger_hiding()
            self.checks = list(Check.objects.filter(pk__in=withheld_checks(), enabled=True))
        self.closed_concepts = [concept.plural for concept in Concept if ledger.hidden_keys(concept)]
        self.empty_fields = [
            f"{concept.plural}.{name}" for concept, name in sorted(ledger.filled_fields()) if name not in concept.key
        ]
        self.marks = [self._of_mark(mark) for mark in marks()]

    def _of_mark(self, mark: SensitiveAttribute) -> MarkEffect:
        lines = [each.line for each in self.lines if any(is_among(name, {mark.folded}) for name in each.marked)]
        return MarkEffect(mark, lines, "" if lines else did_you_mean(mark.name, self.known_names))


def _in_line(line: Line, hiding: Hiding) -> LineEffect:
    marked = [name for name in hiding.names if is_among(name, hiding.marks)]
    whole = sorted(hiding.revealing - {PLANS, *LOAD_PATHS})
    return LineEffect(line, marked, [name for name in hiding.names if name not in marked], whole)
