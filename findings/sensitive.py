"""Which checks read what is hidden. That someone has a finding of one may tell their value, so none is shown."""

import json
import re
from functools import lru_cache

from collectorweb.sensitive.names import folded, is_among
from collectorweb.sensitive.refusal import Withheld
from collectorweb.sensitive.remembering import once_a_request
from findings.models import CheckRevision, Evaluation, Handover, Mark
from ledger.concepts import LOAD_PATHS, SILO, Concept
from ledger.sensitive import LedgerHiding, ledger_hiding
from ledger.trust import ONLY_UNDER_THEIR_NAMES
from lines.sensitive.hiding import hiding_of
from lines.sensitive.sql import use_of
from lines.sensitive.texts import MESSAGE

_IN_EVERY_VIEW = {(Concept.APPLICATION, "owner"), *((concept, SILO) for concept in Concept)}


@once_a_request
def withheld_checks() -> frozenset[str]:
    """Every revision counts, since a finding keeps the facts that an earlier one gave."""
    hiding = ledger_hiding()
    return _checks_reading(hiding) if hiding.marks else frozenset()


def lines_fixing_withheld_checks(marks: frozenset[str], in_loads: frozenset[tuple[str, str]]) -> set[str]:
    """Those that any revision of such a check names. It has the empty text for a revision that names none."""
    checks = _checks_reading(LedgerHiding(marks, frozenset((LOAD_PATHS[path], name) for path, name in in_loads)))
    texts = CheckRevision.objects.filter(of_check__in=checks).values_list("text", flat=True)
    return {json.loads(text).get("fix_line", "") for text in texts}


def _checks_reading(hiding: LedgerHiding) -> frozenset[str]:
    revisions = CheckRevision.objects.values_list("of_check", "text", "of_check__builtin")
    return frozenset(check for check, text, builtin in revisions if _reads_hidden(text, builtin, hiding))


def require_open_check(check_id: str, document: dict[str, object], builtin: bool) -> None:
    """Whoever can set a check's query or its parameters can ask about any value, and read the answer off a count."""
    hiding = ledger_hiding()
    if hiding.marks and (check_id in withheld_checks() or _reads_hidden(json.dumps(document), builtin, hiding)):
        raise Withheld(
            "You cannot change a check that may read sensitive attributes: one that names them, or takes columns by *."
        )


def require_every_finding() -> None:
    if checks := sorted(withheld_checks()):
        raise Withheld(f'An evidence pack is not open to you: the check "{checks[0]}" may read sensitive attributes.')


def evaluation_doubt(evaluation: Evaluation, text: str) -> str:
    """A query's error may quote a value."""
    return MESSAGE if evaluation.of_check_id in withheld_checks() else text


def name_of_marked(mark: Mark, name: str) -> str:
    """It was copied from the ledger, where a record without a name goes by its id."""
    return mark.record_id if ledger_hiding().hides(Concept(mark.concept), "name") else name


def handover_words(handover: Handover, words: str) -> str:
    return MESSAGE if handover.fix.line_id and hiding_of(handover.fix.line_id) else words


@lru_cache(maxsize=2_000)
def _reads_hidden(text: str, builtin: bool, hiding: LedgerHiding) -> bool:
    document = json.loads(text)
    fields = {name for _, name in hiding.filled_fields()} - ONLY_UNDER_THEIR_NAMES
    if fields or not hiding.filled_from_hidden.isdisjoint(_IN_EVERY_VIEW):
        return True
    names = hiding.marks | {name for _, name in hiding.filled_from_hidden}
    sql = str(document["sql"])
    if builtin:  # The product's own name every column that they give, and parsing them all would take a second.
        loaded = {name for _, name in hiding.filled_from_hidden}
        return any(folded(word) in loaded for word in re.findall(r"\w+", re.sub(r"--.*", "", sql)))
    use = use_of(sql)
    takes_unnamed = (use.has_star or use.reads_unnamed) and bool(hiding.filled_from_hidden)
    return takes_unnamed or any(is_among(name, names) for name in use.names)
