"""Which fields and extra attributes of the ledger are hidden. They are left out as the loads are read."""

from dataclasses import dataclass

from collectorweb.sensitive.names import folded, hidden_marks, is_among
from collectorweb.sensitive.refusal import Withheld
from collectorweb.sensitive.remembering import once_a_request
from ledger.concepts import LOAD_PATHS, SILO, Concept
from lines.models import Move


@dataclass(frozen=True)
class LedgerHiding:
    marks: frozenset[str] = frozenset()
    filled_from_hidden: frozenset[tuple[Concept, str]] = frozenset()
    """Each with the folded name of a field or an extra attribute that some line fills from a hidden attribute."""

    def hides(self, concept: Concept, name: str) -> bool:
        return bool(self.marks) and (is_among(name, self.marks) or (concept, folded(name)) in self.filled_from_hidden)

    def fields(self, concept: Concept) -> list[str]:
        return [name for name in concept.fields if self.hides(concept, name)]

    def filled_fields(self) -> set[tuple[Concept, str]]:
        """The hidden fields that some line loads."""
        every = ((concept, name) for concept in Concept for name in concept.fields)
        return {(concept, name) for concept, name in every if (concept, folded(name)) in self.filled_from_hidden}

    def hidden_keys(self, concept: Concept) -> list[str]:
        return [name for name in (SILO, *concept.key) if self.hides(concept, name)]

    def require_shown_key(self, concept: Concept) -> None:
        """Every page names records by their keys, and every reference holds one."""
        if hidden := self.hidden_keys(concept):
            raise Withheld(
                f'The ledger\'s {concept.plural} are not open to you, as their "{hidden[0]}" is sensitive, '
                "or a line chooses them by a sensitive attribute."
            )

    def in_digest(self, concept: Concept) -> list[list[str]]:
        """What a derived table's name must hold besides its loads. Nothing, for those who see everything."""
        own = sorted(name for kind, name in self.filled_from_hidden if kind is concept)
        return [sorted(self.marks), own] if self.marks else []


NOTHING = LedgerHiding()


@once_a_request
def ledger_hiding() -> LedgerHiding:
    """For the present sight, over every line in it that has ever loaded the ledger."""
    if not (marks := hidden_marks()):
        return NOTHING
    from lines.sensitive.hiding import hiding_of  # It imports every type of component.

    lines = Move.objects.filter(path__in=LOAD_PATHS).order_by().values_list("commit__line", flat=True).distinct()
    filled = {(LOAD_PATHS[path], name) for line in lines for path, name in hiding_of(line).in_loads}
    return LedgerHiding(marks, frozenset(filled))


def hidden_fields(concept: Concept) -> set[str]:
    return set(ledger_hiding().fields(concept))
