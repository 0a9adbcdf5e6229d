"""The SQL that brings an account's and a person's values into the form in which a matching rule compares them."""

import pyarrow as pa

from ledger.concepts import Concept
from ledger.derived.loads import text_column
from ledger.rules import MATCHABLE_FIELDS, Comparison, Placeholder, Rule

_WITHOUT_ACCENT = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
"""Letters from which `strip_accents` takes nothing."""
_WRITTEN_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"}
_STANDING_FOR_NOTHING = ("n/a", "none", "null", "unknown", "tbd")


def column_of(concept: Concept, attribute: str, table: pa.Table) -> str:
    """Null if the table lacks the attribute."""
    name = attribute if attribute in MATCHABLE_FIELDS[concept] else text_column(attribute)
    return f'"{name}"::VARCHAR' if name in table.column_names else "NULL::VARCHAR"


def items_of(column: str) -> str:
    """A list of the values of an attribute that may have several."""
    return f"string_split({column}, ' | ')"


def simplified(text: str, written_out: bool = False) -> str:
    """Lower case, without accents, spaces, hyphens and apostrophes. Müller gives muller, or `written_out` mueller."""
    letters = f"lower(nfc_normalize({text}))"
    for old, new in ({**_WITHOUT_ACCENT, **_WRITTEN_OUT} if written_out else _WITHOUT_ACCENT).items():
        letters = f"replace({letters}, '{old}', '{new}')"
    return f"""CASE WHEN regexp_full_match({text}, '[A-Za-z0-9._@]*') THEN lower({text})
                    ELSE regexp_replace(strip_accents({letters}), '[\\s\\pZ\\p{{Pd}}''’`´]', '', 'g') END"""


def values_of(rule: Rule, concept: Concept, table: pa.Table) -> str:
    """A list of a record's values on one side of a rule. It reads the parameters that `texts_of` gives."""
    if rule.compare is Comparison.PATTERN and concept is Concept.IDENTITY:
        return f"list_distinct([{_filled_in(rule, table, False)}, {_filled_in(rule, table, True)}])"
    items = items_of(column_of(concept, rule.attributes(concept)[0], table))
    if rule.compare is Comparison.PATTERN:
        return f"flatten([[{simplified('item')}, {simplified('item', True)}] FOR item IN {items}])"
    value = "lower(trim(nfc_normalize(item)))"
    if rule.compare is Comparison.NUMBER:
        value = f"ltrim({value}, '0')"
    elif rule.compare is Comparison.MAIL:
        value = f"regexp_replace({value}, '^smtp:', '')"
    return f"[{value} FOR item IN {items}]"


def texts_of(rule: Rule) -> dict[str, str]:
    """What a pattern has outside its braces."""
    return {f"text{place}": part for place, part in enumerate(rule.parts) if isinstance(part, str)}


def tells_something(rule: Rule, value: str) -> str:
    """A condition: the value is not empty, and is not one that a system writes for the lack of one."""
    if rule.compare is Comparison.MAIL:
        return f"{value} LIKE '_%@_%'"
    return f"regexp_matches({value}, '[\\pL\\pN]') AND {value} NOT IN {_STANDING_FOR_NOTHING}"


def _filled_in(rule: Rule, table: pa.Table, written_out: bool) -> str:
    """Null if any attribute of the pattern is empty: a lone surname is no login."""
    pieces = []
    for place, part in enumerate(rule.parts):
        if isinstance(part, Placeholder):
            whole = simplified(column_of(Concept.IDENTITY, part.attribute, table), written_out)
            pieces.append(f"nullif(left({whole}, {part.letters}), '')" if part.letters else f"nullif({whole}, '')")
        else:
            pieces.append(simplified(f"$text{place}::VARCHAR", written_out))
    return f"({' || '.join(pieces)})"
