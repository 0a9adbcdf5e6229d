"""Telling whether the saved answers of a web API hold the whole of their list."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from collectorweb.declarations.wording import counted

_MOST_FIELDS = 200
_HIGHEST_FIRST_FILE_NUMBER = 9


class _Meaning(Enum):
    NEXT = auto()
    """A link, a token or `true`, unless this is the last page."""
    LAST = auto()
    PREVIOUS = auto()
    TOTAL = auto()
    PAGES = auto()
    OFFSET = auto()
    """How many records come before this page."""
    START = auto()
    """The same, counted from 1."""
    PAGE = auto()


# Names are in lower case, without punctuation.
_NAMES = {
    _Meaning.NEXT: "odatanextlink nextlink next nexturl nextpage nextpageurl nextpagelink nextpagetoken nextcursor "
    "nexttoken nextmarker nextrecordsurl continuationtoken skiptoken pagedresultscookie "
    "hasmore hasnext hasnextpage more morerecords istruncated",
    _Meaning.LAST: "islast islastpage done last",
    _Meaning.PREVIOUS: "previous prev previouspage prevpage previouscursor hasprevious haspreviouspage",
    _Meaning.TOTAL: "totalresults odatacount totalsize totalcount totalelements totalrecords totalentries totalitems "
    "totalrows total count",
    _Meaning.PAGES: "totalpages pagecount",
    _Meaning.OFFSET: "offset startat skip",
    _Meaning.START: "startindex",
    _Meaning.PAGE: "page currentpage pagenumber",
}
_MEANINGS = {name: meaning for meaning, names in _NAMES.items() for name in names.split()}
_WRAPPERS = {"meta", "metadata", "responsemetadata", "responseresults", "resultinfo", "info", "links", "link"}
_WRAPPERS |= {"paging", "pagination", "page", "pages", "pageinfo", "cursor", "cursors"}
_LINK_PARTS = {"href", "url", "uri", "link", "after", "offset"}
_SKIPPED_BY_LINK = re.compile(r"[?&](?:(?:\$|%24)?skip|offset|startAt)=(\d{1,15})(?:&|$)")
_LINK_OR_TRUE = re.compile(r"^true$|^https?://|\?")
_NUMBER = re.compile(r"(\d{1,15})")


class _Field(NamedTuple):
    name: str
    value: str

    def __str__(self) -> str:
        return f'"{self.name}"'


@dataclass
class Page:
    """One answer: how many records its list has, and the fields around that list."""

    list_path: tuple[str, ...] = ()
    records: int = 0
    _fields: dict[tuple[str, ...], str] = field(default_factory=dict)

    def note(self, path: tuple[str, ...], value: object) -> None:
        """Takes a single value from outside the records."""
        if value is not None and len(self._fields) < _MOST_FIELDS and any(map(is_paging_field, path[-2:])):
            self._fields[path] = str(value).lower() if isinstance(value, bool) else str(value)

    def note_link(self, path: tuple[str, ...], link: Mapping[str, object]) -> None:
        """Takes an object that may be a link with a relation, as Atom and FHIR write them."""
        if (relation := link.get("rel") or link.get("relation")) in ("next", "prev", "previous"):
            self.note((*path, str(relation)), link.get("href") or link.get("url"))

    def fields(self, meaning: _Meaning) -> Iterator[_Field]:
        """Those of this meaning that speak of the list, and not of something else in the answer."""
        for path, value in self._fields.items():
            *owners, name = path[:-1] if _is_part_of_link(path) else path
            subject, at, annotation = name.partition("@")
            if at and subject and (*owners, subject) != self.list_path:
                continue
            while owners and tuple(owners) != self.list_path[: len(owners)] and _plain(owners[-1]) in _WRAPPERS:
                owners.pop()
            if tuple(owners) == self.list_path[: len(owners)] and _MEANINGS.get(_plain(annotation or name)) is meaning:
                yield _Field(".".join(path)[:200], value)

    def number(self, meaning: _Meaning) -> tuple[int, _Field] | None:
        """The highest whole number of this meaning. A `count` beside a `total` is that of the page."""
        numbers = [(int(each.value), each) for each in self.fields(meaning) if _NUMBER.fullmatch(each.value)]
        return max(numbers, default=None)

    def total(self) -> tuple[int, _Field] | None:
        return self.number(_Meaning.TOTAL)

    def sign_of_earlier(self) -> _Field | None:
        """The field which says that a page comes before."""
        return next((each for each in self.fields(_Meaning.PREVIOUS) if _LINK_OR_TRUE.search(each.value)), None)

    def sign_of_more(self) -> _Field | None:
        """The field which says that another page follows."""
        if last := next((each for each in self.fields(_Meaning.LAST) if each.value == "false"), None):
            return last
        return next((each for each in self.fields(_Meaning.NEXT) if each.value not in ("", "0", "-1", "false")), None)

    def offset(self) -> tuple[int, _Field] | None:
        start = self.number(_Meaning.START)
        if start:
            return max(start[0] - 1, 0), start[1]
        # With no total beside it, an offset may be a cursor, or that of a time zone.
        return self.number(_Meaning.OFFSET) if self.number(_Meaning.TOTAL) else None


class Gap(NamedTuple):
    """Why some pages are not the whole list."""

    file: str
    reason: str
    amount: int | None = None
    """A number named just `total`, which could be a sum of the records' values rather than their count."""


_Pages = Sequence[tuple[str, Page]]


def is_paging_field(name: str) -> bool:
    return _plain(name.rpartition("@")[2]) in _MEANINGS


def find_gap(pages: _Pages) -> Gap | None:
    """Takes all the pages that are read together, in any order, each with its file's name."""
    for check in (_no_last_page, _no_first_page, _offset_gap, _page_number_gap, _file_number_gap, _too_few_records):
        if pages and (gap := next(check(pages), None)):
            return gap
    return None


def _no_last_page(pages: _Pages) -> Iterator[Gap]:
    if all(page.sign_of_more() for _, page in pages):
        file, page = max(reversed(pages), key=lambda each: _in_number_order(each[0]))
        yield Gap(file, f"{page.sign_of_more()} says that another page follows, but the last page is missing.")


def _no_first_page(pages: _Pages) -> Iterator[Gap]:
    if all(page.sign_of_earlier() for _, page in pages):
        file, page = pages[0]
        yield Gap(file, f"{page.sign_of_earlier()} says that a page comes before, but the first page is missing.")


def _offset_gap(pages: _Pages) -> Iterator[Gap]:
    placed = sorted((*found, file, page.records) for file, page in pages if (found := page.offset()))
    if len(placed) == len(pages):
        covered = 0
        for offset, given, file, records in placed:
            if offset > covered and records:
                yield Gap(file, f"{given} is {given.value}, but no page has records {covered + 1:,} to {offset:,}.")
            covered = max(covered, offset + records)
    before_last = sum(page.records for _, page in pages if page.sign_of_more())
    for file, page in pages:
        link = page.sign_of_more()
        if link and (skipped := _SKIPPED_BY_LINK.search(link.value)) and int(skipped[1]) > before_last:
            yield Gap(file, f"{link} goes on after record {skipped[1]}, but the pages up to it have {before_last:,}.")


def _page_number_gap(pages: _Pages) -> Iterator[Gap]:
    numbered = sorted((*found, file) for file, page in pages if (found := page.number(_Meaning.PAGE)))
    expected = 1
    for number, given, file in numbered if len(numbered) == len(pages) else ():
        if number > expected:
            yield Gap(file, f"{given} is {number}, but page {expected} is missing.")
        expected = number + 1
    for file, page in pages:
        if (count := page.number(_Meaning.PAGES)) and count[0] > len(pages):
            yield Gap(file, f"{count[1]} is {count[0]:,}, but only {counted(len(pages), 'page')} can be read.")


def _file_number_gap(pages: _Pages) -> Iterator[Gap]:
    """Graph's links are opaque, so only the files' names show that a page in the middle is missing."""
    series: dict[tuple[str, str], list[tuple[int, str, Page]]] = {}
    for file, page in pages:
        parts = _NUMBER.split(file)
        for at in range(1, len(parts), 2):
            series.setdefault(("".join(parts[:at]), "".join(parts[at + 1 :])), []).append((int(parts[at]), file, page))
    longest = max(map(len, series.values()), default=0)
    for files in series.values():
        files.sort(key=lambda each: each[0])
        (first, first_file, first_page), (last, last_file, last_page) = files[0], files[-1]
        # A higher number is a date or a time, and no counter.
        if first == last or first > _HIGHEST_FIRST_FILE_NUMBER or len(files) < longest:
            continue
        if first > 1 and first_page.sign_of_more() and len(files) == len(pages):
            yield Gap(first_file, f"{first_page.sign_of_more()} shows that it is a page, but no file has number 1.")
        for (number, file, page), (following, name, _) in pairwise(files):
            if (link := page.sign_of_more()) and following - number not in (0, 1, page.records):
                yield Gap(file, f"{link} says that another page follows, but the next file is {name}.")
        if (link := last_page.sign_of_more()) and first_page.sign_of_more():
            yield Gap(last_file, f"{link} says that another page follows, but no file has number {last + 1}.")


def _too_few_records(pages: _Pages) -> Iterator[Gap]:
    stated = [(file, page, page.number(_Meaning.TOTAL)) for file, page in pages]
    if not (short := [(*total, file) for file, page, total in stated if total and total[0] > page.records]):
        return
    total, given, file = max(short)
    # A list that fits on one page says nothing of the others.
    whole = [page for _, page, own in stated if own and own[0] == page.records and not page.sign_of_more()]
    records = sum(page.records for _, page in pages) - sum(page.records for page in whole)
    starts = [own[0] for _, page, own in stated if own and own[0] > page.records and (page.offset() or [1])[0] == 0]
    if records < max(total, sum(starts)):
        amount = total if given.name.lower().rpartition(".")[2] == "total" and len(pages) == 1 else None
        expected = f"{given} is {total:,}" if records < total else f"{given} adds up to {sum(starts):,}"
        yield Gap(file, f"{expected}, but the pages that are read have {counted(records, 'record')}.", amount)


def _is_part_of_link(path: tuple[str, ...]) -> bool:
    """Whether it is a field such as `next.href`."""
    pointers = (_Meaning.NEXT, _Meaning.PREVIOUS)
    return len(path) > 1 and _plain(path[-1]) in _LINK_PARTS and _MEANINGS.get(_plain(path[-2])) in pointers


def _plain(name: str) -> str:
    return re.sub(r"[-_.$@ ]", "", name).lower()


def _in_number_order(name: str) -> str:
    return _NUMBER.sub(lambda number: number[0].zfill(15), name)
