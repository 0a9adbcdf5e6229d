"""Between a plain value and the text of its control."""

import json
import math
import re
from collections import Counter
from typing import Any

from collectorweb.declarations.base import Path
from collectorweb.forms.shapes import MISSING, Choice, Items, Member, Number, Pairs, Text

_NUMBER = re.compile(r"[+-]?(\d{1,30}|\d{0,30}\.\d{1,30})([eE][+-]?\d{1,3})?", re.ASCII)


def same(one: object, other: object) -> bool:
    """Equal, without taking True for 1 or ignoring the order of pairs."""
    if isinstance(one, dict) and isinstance(other, dict):
        return same([[*pair] for pair in one.items()], [[*pair] for pair in other.items()])
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def as_json(value: object) -> str:
    return json.dumps(value, default=str)


def with_line_feeds(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def shown(member: Member, value: object) -> str:
    """The text of a value's control, in the characters that a page can hold."""
    if value is MISSING or value is None:
        return ""
    if not isinstance(value, str) or (isinstance(member.shape, Choice) and not (value and value.isprintable())):
        return as_json(value)
    return re.sub("[\0\ud800-\udfff]", "\ufffd", with_line_feeds(value))


def parsed(member: Member, text: str) -> object:
    """What a control's text means. Text that does not fit stays text, for validation to refuse."""
    shape = member.shape
    if not (text.strip() if isinstance(shape, Number) else text):
        return blank(member)
    if isinstance(shape, Choice):
        return next((value for value in shape.values if shown(member, value) == text), text)
    if isinstance(shape, Number) and _NUMBER.fullmatch(text.strip()):
        if text.strip().lstrip("+-").isdigit():
            return int(text)
        if not shape.whole and math.isfinite(number := float(text)):
            return int(number) if number.is_integer() else number
    return text


def blank(member: Member) -> Any:
    """What an empty control or list means."""
    if member.shape.nullable:
        return None
    if member.required:
        return MISSING
    if isinstance(member.shape, Items):
        return []
    if isinstance(member.shape, Pairs):
        return {}
    return "" if isinstance(member.shape, Text) or not member.key else MISSING


def pairs_in(value: object) -> list[tuple[Any, Any]] | None:
    """The rows of a set of pairs. One with a repeated name is held as a list, so that no row is lost."""
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list) and value and all(isinstance(pair, list) and len(pair) == 2 for pair in value):
        rows = [(name, item) for name, item in value]
        if all(isinstance(name, str) for name, _ in rows) and len(dict(rows)) < len(rows):
            return rows
    return None


def repeated_name(data: Any, path: Path) -> str:
    """What to say if the setting at a path is a set of pairs that has one name twice."""
    try:
        for part in path:
            data = data[part]
    except (LookupError, TypeError):
        return ""
    if not isinstance(data, list) or not (rows := pairs_in(data)):
        return ""
    name = Counter(name for name, _ in rows).most_common(1)[0][0]
    return f'The name "{name}" is there more than once. Rename or delete one.'
