"""Where the columns of a fixed-width file seem to be."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from connections.formats.headers import heading_key
from connections.formats.listings import is_count, is_framed, is_rule
from lines.components.document import Data

_TOP_LINES = 10
_ROOM_FOR_LAST_COLUMN = 255
_WIDE_GAP = re.compile(r"\S {2,}(?=\S)")
_STARTS_AS_A_VALUE = re.compile(r"^\s*[A-Z]{0,3}\d|\d{4}|\S@\S")


class _Span(NamedTuple):
    start: int
    end: int

    def of(self, line: str) -> str:
        return line[self.start : self.end]


def looks_fixed(lines: Sequence[str]) -> bool:
    """Whether spaces set the columns apart, and no separator does."""
    top = [line for line in lines if line.strip() and not is_count(line)]
    text = [line for line in top if not is_rule(line)]
    if not text or is_framed(lines):
        return False
    if any(10 * sum(mark in line for line in text) >= 7 * len(text) for mark in ";\t|"):
        return False
    is_padded = 2 * sum(bool(_WIDE_GAP.search(line)) for line in text) > len(text) or len(text) < len(top)
    has_commas = "," in text[_header_index(text)] and all("," in line for line in text[-_TOP_LINES // 2 :])
    return is_padded and not has_commas and len(guess_layout(lines)["columns"]) > 1


def guess_layout(lines: Sequence[str]) -> Data:
    """The `columns` and `skip_lines` of a source, given the file's first lines without their ends."""
    numbers = [number for number, line in enumerate(lines, 1) if line.strip()]
    filled = [lines[number - 1] for number in numbers] or [""]
    at = _header_index(filled)
    rule = filled[at + 1] if at + 1 < len(filled) and is_rule(filled[at + 1]) else ""
    header = filled[at] if rule or not _STARTS_AS_A_VALUE.search(filled[at]) else ""
    top = filled[: at + bool(header) + bool(rule)]
    records = [line for line in filled[len(top) :] if not (line in top or is_rule(line) or is_count(line))]
    spans = _spans(header, rule if " " in rule.strip() else "", records)
    starts = [0, *(_start(span, before, records) for before, span in pairwise(spans))]
    lengths = set(map(len, records))
    is_padded = len(records) > 1 and len(lengths) == 1 and any(line.endswith(" ") for line in records)
    end = max(spans[-1].end, *lengths) if is_padded else spans[-1].end + _ROOM_FOR_LAST_COLUMN
    columns = [
        {"name": name, "start": start + 1, "width": following - start}
        for name, start, following in zip(_names(spans, header), starts, [*starts[1:], end], strict=True)
    ]
    return {"columns": columns, "skip_lines": numbers[len(top) - 1] if top else 0}


def _header_index(filled: Sequence[str]) -> int:
    """That of the line above a rule, or else of the first that has about as many gaps as the others."""
    top = filled[:_TOP_LINES]
    gaps = [0 if is_rule(line) else len(_WIDE_GAP.findall(line)) for line in top]
    first = next(at for at, count in enumerate(gaps) if 2 * count >= max(gaps))
    ruled = [at for at, line in enumerate(top[1:]) if is_rule(line) and not is_rule(top[at])]
    return next((at for at in ruled if " " in top[at + 1].strip()), first)


def _spans(header: str, rule: str, records: Sequence[str]) -> list[_Span]:
    """The stretches between the positions that are blank in every line."""
    used = {at for line in (header, rule, *records) for at, character in enumerate(line) if character != " "}
    marks = "".join("x" if at in used else " " for at in range(max(used, default=0) + 1))
    spans: list[_Span] = []
    for span in (_Span(*run.span()) for run in re.finditer("x+", marks)):
        filled = [bool(span.of(line).strip()) for line in records]
        is_apart = bool(spans) and span.start - spans[-1].end > 1
        if rule:
            is_column = bool(span.of(rule).strip())
        elif header:
            is_column = bool(span.of(header).strip()) and (is_apart or any(filled))
        else:
            is_column = is_apart or all(filled)
        spans.append(span if is_column or not spans else _Span(spans.pop().start, span.end))
    return spans or [_Span(0, 1)]


def _start(span: _Span, before: _Span, records: Sequence[str]) -> int:
    """A column that is aligned to the right gets half of the gap, as its values grow to the left."""
    values = [span.of(line).ljust(span.end - span.start) for line in records if span.of(line).strip()]
    is_right = any(value[0] == " " for value in values) and all(value[-1] != " " for value in values)
    return (before.end + span.start + 1) // 2 if is_right else span.start


def _names(spans: Sequence[_Span], header: str) -> list[str]:
    names: dict[str, str] = {}
    for number, span in enumerate(spans, 1):
        name = " ".join(span.of(header).split()) or "column"
        if name == "column" or heading_key(name) in names:
            name = f"{name}_{number}"
        names[heading_key(name)] = name
    return list(names.values())
