"""How an upload is to be read, by its name and its first lines."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from connections.files import InputFile
from connections.formats.dates import plain_spaces
from connections.formats.decoding import open_text, text_blocks, without_seams
from connections.formats.packed import Content, contents
from connections.formats.records import FormatError
from lines.components.document import Data
from lines.views.from_file.layout import guess_layout, looks_fixed

LIKELIEST_OTHER_ENCODING = "cp1252"
_TYPES = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "excel_source"),
    **dict.fromkeys([".ldif", ".ldf"], "ldif_source"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json_source"),
    **dict.fromkeys([".prn", ".fwf"], "fixed_width_source"),
    ".xml": "xml_source",
}
_LOOK_CHARACTERS = 16 << 20
_LAYOUT_BYTES = 1 << 18
_MOST_MEMBERS = 200
_DATE = r"(?:\d{4}[-_.]?\d\d[-_.]?\d\d|\d\d[-_.]\d\d[-_.]\d{4})(?:[-_T]*\d)*"
_SUFFIX = re.compile(r"(?:\.[a-z]\w{0,9})?\.gz$|\.\w{1,10}$", re.ASCII | re.IGNORECASE)


def first_guess(path: Path, given: Data | None = None) -> Data:
    """A source's settings: those given, and a guess at the others. Raises `FormatError`."""
    settings = dict(given or {})
    found = contents_of(path, settings)
    if len(found) > 1 and "member" not in settings:
        largest = max(found, key=lambda content: content.size)
        settings["member"] = _pattern(largest.member, [content.member for content in found])
        found = contents_of(path, settings)
    if len(found) > 1:
        settings["files"] = "all"
    if "type" not in settings:
        settings |= _format(found[0])
    if settings["type"] == "fixed_width_source" and "columns" not in settings:
        settings |= guess_layout(_first_lines(found[0], settings.get("encoding", "utf-8")))
    return settings


def contents_of(path: Path, settings: Data) -> list[Content]:
    return contents(path.name, InputFile.at(path).open, settings.get("member", ""))


def member_choices(path: Path) -> list[tuple[str, str]]:
    """Values for `member`, each with its label, if the upload is an archive of several files."""
    members = [content.member for content in contents_of(path, {})]
    if len(members) == 1:
        return []
    kinds = Counter(suffix(member) for member in members if suffix(member))
    together = [(f"*{kind}", f"All {count:,} {kind} files together") for kind, count in kinds.items() if count > 1]
    return [*((_pattern(member, members), member) for member in members[:_MOST_MEMBERS]), *together]


def suffix(name: str) -> str:
    """Such as `.csv` or `.csv.gz`."""
    found = _SUFFIX.search(name)
    return found[0].lower() if found else ""


def line_name(path: Path) -> str:
    """Tomorrow's export will have another date in its name."""
    stem = _SUFFIX.sub("", path.name)
    return re.sub(rf"[-_ .]*{_DATE}$", "", stem) or stem


def _pattern(member: str, members: list[str]) -> str:
    """Names the member without its date, unless only that tells it from another. A brace would start a macro."""
    exact = re.sub("[{}]", "?", member)
    lasting = re.sub(_DATE, "*", exact)
    return lasting if sum(fnmatchcase(other, lasting) for other in members) == 1 else exact


def _format(content: Content) -> Data:
    kind = _TYPES.get(PurePosixPath(content.name.lower().removesuffix(".gz")).suffix)
    if kind in ("excel_source", "xml_source"):
        return {"type": kind}
    try:
        with open_text(content.open, "utf-8") as text:
            text.read(_LOOK_CHARACTERS)
        settings = {}
    except FormatError:
        settings = {"encoding": LIKELIEST_OTHER_ENCODING}
    if kind is None:
        try:
            is_fixed = looks_fixed(_first_lines(content, settings.get("encoding", "utf-8")))
        except FormatError:
            # Reading it as CSV will name the cause.
            is_fixed = False
        kind = "fixed_width_source" if is_fixed else "csv_source"
    return {"type": kind, **settings}


def _first_lines(content: Content, encoding: str) -> list[str]:
    block = next(text_blocks(content.open, encoding, size=_LAYOUT_BYTES), None)
    return [plain_spaces(without_seams(line)).rstrip("\r\n") for line in block.lines()] if block else []
