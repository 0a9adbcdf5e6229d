"""The types that a column of text could be read as, without losing any of its values."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from lines.components.document import Data
from lines.engine.conversion import Notation, convert
from lines.engine.schema import Attribute, Type

_FIRST_LOOK = 50
_CODE = r"^(\+|-?0\d)|[eE]"
"""0042, +3312 and 12E4 are codes that happen to read as numbers."""
_DAYS = ("d/M/yyyy", "M/d/yyyy", "d.M.yyyy", "d-M-yyyy", "yyyy/M/d", "d-MMM-yyyy")
_PATTERNS = [day + time for day in _DAYS for time in ("", " H:mm", " H:mm:ss", " h:mm a", " h:mm:ss a")]


def fitting_types(texts: pa.Array, notation: Notation) -> Iterator[Data]:
    """Each as the settings of a source's attribute. `texts` are the column's distinct values."""
    if not len(texts):
        return
    first = texts[0].as_py()
    if not pc.any(pc.match_substring_regex(texts, _CODE)).as_py() and _fits(texts, Type.NUMBER, notation):
        yield {"type": Type.NUMBER.value}
    elif _fits(texts, Type.BOOLEAN, notation):
        yield {"type": Type.BOOLEAN.value}
    elif re.match(r"\d{4}-|\\?/Date\(", first) and _fits(texts, Type.DATE, notation):
        yield {"type": Type.DATE.value}
    else:
        for pattern in ["generalized"] if re.fullmatch(r"\d{14}(\.\d+)?Z", first) else _PATTERNS:
            if _fits(texts, Type.DATE, replace(notation, date_format=pattern)):
                yield {"type": Type.DATE.value, "format": pattern}


def _fits(texts: pa.Array, kind: Type, notation: Notation) -> bool:
    return not any(convert(part, Attribute("", kind), notation).errors for part in (texts[:_FIRST_LOOK], texts))
