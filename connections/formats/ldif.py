"""LDIF exports (RFC 2849), as ldapsearch, slapcat and ldifde write them."""

import binascii
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from connections.formats import directory, sparse
from connections.formats.decoding import END_MARK, SEAM, Text, open_text, wrong_encoding
from connections.formats.dn import is_within_normal, normal_dn
from connections.formats.ldapsearch import ExportCheck, is_note
from connections.formats.records import MAX_CELL_CHARACTERS, MAX_COLUMNS, BadRecord, FormatError, Opener, Rows
from connections.formats.signatures import refuse_all_but_text

_CHUNK = 1 << 18
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,200}(?:;[A-Za-z0-9._=*-]{1,100}){0,20}")
_CHANGES = ("delete", "modify", "modrdn", "moddn")


class _UnreadableError(Exception):
    """Why a record is bad. It never quotes a line, which may be part of a password."""


@dataclass
class _Entry:
    number: int
    dn: str
    normal_dn: str
    size: int
    is_addition: bool = False
    """True of a `modify` that only adds values."""
    attributes: dict[str, list[str]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    """By attribute, why a value cannot be read. This matters only if the entry is wanted."""
    left_out: set[str] = field(default_factory=set)

    def absorb(self, addition: "_Entry") -> None:
        for name, values in addition.attributes.items():
            self.attributes.setdefault(name, []).extend(values)
        self.faults |= addition.faults
        self.left_out |= addition.left_out
        self.size += addition.size
        if self.size > sparse.MAX_RECORD_CHARACTERS:
            raise sparse.record_too_large(self.number)


class LdifReader:
    """Reads each entry as its `dn` and a list for each attribute, named in lower case."""

    unit = "line"

    def __init__(
        self,
        opener: Opener,
        *,
        encoding: str = "utf-8",
        base_dn: str = "",
        object_classes: Iterable[str] = (),
        declared: Iterable[str] = (),
    ) -> None:
        refuse_all_but_text(opener)
        self._opener = opener
        self._encoding = encoding
        self._base_dn = base_dn
        try:
            self._base = normal_dn(base_dn)
        except ValueError as error:
            raise FormatError(f"{error} Correct `base_dn`.") from None
        self._classes = frozenset(name.lower() for name in object_classes)
        self._declared = frozenset(name.lower() for name in declared)
        self.corrections: set[str] = set()
        self.columns: Mapping[str, bool] = self._scan()

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        return sparse.in_batches(self.columns, self._records())

    def _scan(self) -> dict[str, bool]:
        names: dict[str, object] = {"dn": None}
        for record in self._records():
            if isinstance(record, sparse.Record):
                names.update(record.values)
                if len(names) > MAX_COLUMNS:
                    raise sparse.too_many_names(record.number)
        return {name: name != "dn" for name in names}

    def _records(self) -> Iterator[sparse.Record | BadRecord]:
        outside = ""
        found_base = False
        for entry in _with_additions(self._entries()):
            if isinstance(entry, BadRecord):
                yield entry
            elif is_within_normal(entry.normal_dn, self._base):
                found_base = True
                if self._has_wanted_class(entry):
                    if entry.left_out:
                        self.corrections |= directory.corrections_for(entry.left_out)
                    yield _record(entry)
            else:
                outside = outside or entry.dn
        if outside and not found_base:
            raise FormatError(
                f'No entry is at or below "{self._base_dn}"; the first is "{outside[:200]}". Correct `base_dn`.'
            )

    def _has_wanted_class(self, entry: _Entry) -> bool:
        if not self._classes or "objectclass" in entry.faults:
            return True
        return any(name.rstrip().lower() in self._classes for name in entry.attributes.get("objectclass", ()))

    def _entries(self) -> Iterator[_Entry | BadRecord]:
        export = ExportCheck()
        with open_text(self._opener, self._encoding) as text:
            for number, paragraph in _paragraphs(text):
                if "\0" in paragraph:
                    raise wrong_encoding(self._encoding, number)
                number, lines = _record_lines(number, paragraph, export)
                if lines:
                    try:
                        yield _entry(number, lines, len(paragraph), self._declared)
                    except _UnreadableError as error:
                        yield BadRecord(number, str(error))
            if text.had_end_mark:
                self.corrections.add(END_MARK)
        export.finish()


def _paragraphs(text: Text) -> Iterator[tuple[int, str]]:
    """The text between blank lines, with the number of its first line."""
    number, rest = 1, ""
    while chunk := text.read(max(_CHUNK, len(rest) // 4)):
        *paragraphs, rest = (rest + chunk).split("\n\n")
        for paragraph in paragraphs:
            yield number, paragraph
            number += paragraph.count("\n") + 2
        if len(rest) > sparse.MAX_RECORD_CHARACTERS or rest.count("\n") > sparse.MAX_RECORD_VALUES:
            raise sparse.record_too_large(number)
    yield number, rest


def _record_lines(number: int, paragraph: str, export: ExportCheck) -> tuple[int, list[str]]:
    """The unfolded lines of the paragraph's record, if it has one, and the number of the first."""
    # Files that were joined end to end keep their byte-order marks.
    unpadded = paragraph.lstrip("\n" + SEAM)
    number += paragraph.count("\n", 0, len(paragraph) - len(unpadded))
    # Lines of spaces after a record look blank, and are not meant to continue its last value.
    if (end := unpadded.find("\n", len(unpadded.rstrip(" \t\n")))) >= 0:
        unpadded = unpadded[:end]
    lines = unpadded.replace("\n ", "").split("\n")
    start = 0
    while start < len(lines) and _precedes_record(lines[start]):
        export.read(lines[start])
        start += 1
    if start == len(lines):
        return number, []
    if lines[start][:3].lower() == "dn:":
        export.count_entry()
    if start:
        number += [index for index, line in enumerate(unpadded.split("\n")) if not index or line[:1] != " "][start]
    record = []
    for line in lines[start:]:
        if line[:1] == "#":
            export.read(line)
        elif line:
            if line[-1] == ")":
                export.refuse_error_output(line)
            record.append(line)
    return number, record


def _precedes_record(line: str) -> bool:
    return line[:1] == "#" or not line.strip() or line[:8].lower() == "version:" or is_note(line)


def _entry(number: int, lines: list[str], size: int, declared: frozenset[str]) -> _Entry:
    head, _, rest = lines[0].partition(":")
    if head.lower() != "dn":
        raise _UnreadableError('The record does not start with a "dn:" line.')
    try:
        dn = _value("dn", rest)
        entry = _Entry(number, dn, normal_dn(dn), size)
    except ValueError:
        raise _UnreadableError('The value of "dn" is not a distinguished name.') from None
    change, lines = _change(lines[1:])
    if change == "modify":
        entry.is_addition = True
        lines = list(_added_lines(lines))
    elif change != "add":
        raise _change_record(change)
    _read_attributes(entry, lines, declared)
    # The entries of a directory's own change log have an ordinary attribute of this name.
    if "changetype" in entry.attributes and "targetdn" not in entry.attributes:
        for change in entry.attributes.pop("changetype"):
            if change.strip().lower() != "add":
                raise _change_record(change.strip().lower())
    if size > MAX_CELL_CHARACTERS:
        _check_lengths(entry)
    return entry


def _change(lines: list[str]) -> tuple[str, list[str]]:
    """A record's change type, and the lines that follow it."""
    for index, line in enumerate(lines):
        head, _, rest = line.partition(":")
        if head.lower() == "changetype":
            return _value("changetype", rest).strip().lower(), lines[index + 1 :]
        if head.lower() != "control":
            break
    return "add", lines


def _change_record(change: str) -> _UnreadableError:
    kind = f'"changetype: {change}"' if change in _CHANGES else 'unknown "changetype"'
    return _UnreadableError(f"A change record ({kind}) is not an entry.")


def _added_lines(lines: list[str]) -> Iterator[str]:
    adding = None
    for line in lines:
        head, _, rest = line.partition(":")
        if line.rstrip() == "-":
            adding = None
        elif head.lower() == "add":
            adding = directory.attribute_type(rest.strip().lower())
        elif directory.attribute_type(head.lower()) == adding:
            yield line
        else:
            raise _UnreadableError('A change record ("changetype: modify") does more than add values.')


def _read_attributes(entry: _Entry, lines: list[str], declared: frozenset[str]) -> None:
    attributes = entry.attributes
    for line in lines:
        head, colon, rest = line.partition(":")
        if not colon:
            raise _no_attribute()
        name, binary, secret = _attribute(head)
        if secret and directory.is_left_out(name, declared):
            entry.left_out.add(name)
            continue
        if rest[:1] == " " and not binary:
            value = rest.lstrip(" ")
        else:
            try:
                value = _value(name, rest)
            except _UnreadableError as error:
                entry.faults[name] = str(error)
                continue
        # An empty part still closes a range.
        if value:
            attributes.setdefault(name, []).append(value)
        elif ";range=" in name:
            attributes.setdefault(name, [])


@lru_cache(maxsize=2 * MAX_COLUMNS)
def _attribute(head: str) -> tuple[str, bool, bool]:
    """An attribute's name in lower case, whether it is binary, and whether it is secret."""
    if not _NAME.fullmatch(head):
        raise _no_attribute()
    name = head.lower()
    if name == "dn":
        raise _UnreadableError('The record has a second "dn:" line, with no empty line before it.')
    return name, directory.is_binary(name), directory.is_left_out(name, ())


def _no_attribute() -> _UnreadableError:
    return _UnreadableError('A line of the record is neither "name: value" nor a continuation starting with a space.')


def _value(name: str, rest: str) -> str:
    """Reads what follows the colon after an attribute's name."""
    if rest[:1] == "<":
        raise _UnreadableError(f'"{name}" refers to another file with ":<", and such references are never opened.')
    if rest[:1] != ":":
        text = rest.lstrip(" ")
        return directory.value_as_text(name, text.encode()) if directory.is_binary(name) else text
    try:
        data = binascii.a2b_base64(rest[1:].strip(), strict_mode=True)
        return data.decode() if name == "dn" else directory.value_as_text(name, data)
    except UnicodeError:
        raise _UnreadableError(f'The value of "{name}" is not UTF-8 text.') from None
    except ValueError:
        raise _UnreadableError(f'A value of "{name}" is not valid base64.') from None


def _check_lengths(entry: _Entry) -> None:
    for name, values in (("dn", [entry.dn]), *entry.attributes.items()):
        if any(len(value) > MAX_CELL_CHARACTERS for value in values):
            raise sparse.value_too_long(name, entry.number)


def _with_additions(entries: Iterable[_Entry | BadRecord]) -> Iterator[_Entry | BadRecord]:
    """Merges into each entry the additions that directly follow it, as ldifde writes a group's members."""
    held: _Entry | BadRecord | None = None
    for entry in entries:
        if isinstance(entry, _Entry) and entry.is_addition:
            if isinstance(held, _Entry) and held.normal_dn == entry.normal_dn:
                held.absorb(entry)
                continue
            entry = BadRecord(
                entry.number, 'A change record ("changetype: modify") does not directly follow the entry it adds to.'
            )
        if held:
            yield held
        held = entry
    if held:
        yield held


def _record(entry: _Entry) -> sparse.Record | BadRecord:
    if entry.faults:
        return BadRecord(entry.number, next(iter(entry.faults.values())))
    attributes = entry.attributes
    if ";range=" in "".join(attributes):
        try:
            attributes = {name: values for name, values in directory.merge_ranges(attributes).items() if values}
        except directory.IncompleteRangeError as error:
            return BadRecord(entry.number, str(error))
    return sparse.Record(entry.number, {**attributes, "dn": entry.dn}, entry.size)
