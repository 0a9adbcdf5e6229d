"""Going through the pages of one list, and making sure that they are all of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from email.message import Message
from typing import Any

from collectorweb.declarations.wording import counted, listed
from connections.drivers.web.client import Client, next_link, shown, with_query
from connections.drivers.web.transport import Answer
from connections.errors import AccessError
from connections.formats.alike_pages import AlikePages
from connections.formats.answers import Content, CsvContent, JsonContent, NoContent, XmlContent, text_at
from connections.formats.records import FormatError
from connections.settings.http import Cursor, HttpTable, LinkHeader, NextLink, Offset, PageNumber

MAX_PAGES = 100_000
ACCEPT = {"json": "application/json", "xml": "application/xml, text/xml", "csv": "text/csv, */*;q=0.1"}

_HEADER = "header:"
_SHIFTED = "The list changed while it was read, or the server does not page as the settings say."


@dataclass(frozen=True)
class Fetched:
    """One page."""

    answer: Answer
    content: Content

    def value(self, place: str) -> str:
        if place.lower().startswith(_HEADER):
            return self.answer.headers.get(place[len(_HEADER) :].strip(), "").strip()
        return self.content.value(place)

    def pointer(self, place: str) -> str:
        """A link or cursor, or "" for the ways in which a last page says that it has none."""
        return "" if (text := self.value(place)) in ("false", "0", "-1") else text


class Listing:
    """One list, from `url` on. `expected` names columns that help to find the header of a CSV answer."""

    def __init__(
        self, client: Client, table: HttpTable, url: str, *, expected: Sequence[str] = (), accept: str = ""
    ) -> None:
        self._client, self._table, self._url = client, table, url
        self._expected = list(expected)
        self._accept = accept or ACCEPT[table.format]
        self._pages = 0
        # Pages are parsed by Arrow only where nothing needs their records one by one.
        needs_records = table.key or table.parent or isinstance(table.paging, Offset)
        is_paged_json = table.format == "json" and table.paging is not None
        self._alike = AlikePages(table.record_path) if is_paged_json and not needs_records else None
        self._count = 0
        self._total: int | None = None
        self._total_name = ""
        self._asked: set[str] = set()
        self._keys: set[str] = set()
        self._first: Content | None = None
        self._latest: Content | None = None
        self._overlapping: list[Any] = []
        """The record with which the next page should start, if there is one."""

    def pages(self) -> Iterator[Fetched]:
        """Raises `AccessError` unless the last page is reached, and nothing shows that a record is missing."""
        url = self._numbered()
        try:
            while url:
                page = self._fetch(url)
                following = self._take(page)
                if not following:
                    self._check_end(page)
                yield page
                url = following
        except (AccessError, FormatError) as error:
            advice, details = (error.advice, error.details) if isinstance(error, AccessError) else (str(error), "")
            place = shown(self._url) + (f", page {self._pages:,}" if self._pages > 1 else "")
            raise AccessError(f"{place}: {advice}", details) from None

    def _fetch(self, url: str) -> Fetched:
        self._pages += 1
        if self._pages > MAX_PAGES:
            raise AccessError(f"The list has more than {MAX_PAGES:,} pages. Ask for larger ones, or check `paging`.")
        self._asked.add(url)
        answer, table = self._client.get(url, self._accept), self._table
        may_be_absent = self._pages == 1 and table.when_absent == "empty"
        may_be_past_end = self._pages > 1 and isinstance(table.paging, Offset | PageNumber)
        if (answer.status == 404 and may_be_absent) or (answer.status == 204 and (self._pages == 1 or may_be_past_end)):
            return Fetched(answer, NoContent())
        if answer.status != 200:
            raise self._client.refusal(answer)
        if table.format == "csv" and not (answer.has_marked_end or table.total):
            raise AccessError(
                "The answer has neither a length nor chunks, so nothing shows whether this CSV is whole. "
                "Have the server send one of them, or a header for `total`."
            )
        if self._alike and _encoding_of(answer, table) in ("", "utf-8"):
            page = Fetched(answer, self._alike.read(answer.body))
        else:
            page = Fetched(answer, content_of(answer, table, self._expected))
        if not page.content.has_list:
            total = self._stated_total(page) if table.total and page.value(table.total) else None
            is_done = total is not None and total <= self._count
            if not (may_be_absent or is_done or (may_be_past_end and table.format == "csv")):
                raise self._no_list(page)
        return page

    def _no_list(self, page: Fetched) -> AccessError:
        if self._table.format == "csv":
            return AccessError("The answer is empty, without even a header. Run again once the server is well.")
        place = f'at "{self._table.record_path}"' if self._table.record_path else "at its top"
        found = [f'"{path}"' for path in page.content.record_paths()]
        advice = (
            f"Set `record_path` to one that it has: {listed(found, 10)}." if found else "Check the table's settings."
        )
        words = "" if found else self._client.refusal(page.answer).details
        return AccessError(f"The answer has no list {place}. {advice}", words)

    def _take(self, page: Fetched) -> str:
        """Counts a page's records, and gives the address of the next page, if there is one."""
        content, received, overlapped = page.content, page.content.count, bool(self._overlapping)
        self._note_total(page, overlapped)
        if overlapped:
            if not received or self._identity(content.records[0]) != self._identity(self._overlapping[0]):
                raise AccessError(
                    f"It does not start with the last record of the page before. {_SHIFTED} Run again. If it "
                    "stays so, check the settings for paging, or turn `overlap` off."
                )
            content.records, content.again = content.records[1:], None
        self._check_new(content)
        self._count += content.count
        following = self._following(page, received, overlapped)
        if following in self._asked:
            raise AccessError("The server repeats a cursor or a link, so the end cannot be reached. Check `paging`.")
        return following

    def _following(self, page: Fetched, received: int, overlapped: bool) -> str:
        match paging := self._table.paging:
            case LinkHeader() | NextLink():
                link = page.pointer(paging.link) if isinstance(paging, NextLink) else next_link(page.answer)
                return link and self._client.follow(page.answer.url, link, "next link")
            case Cursor():
                cursor = self._cursor(page, paging)
                return cursor and with_query(self._url, {paging.parameter: cursor})
            case Offset():
                may_overlap = paging.overlap and self._table.format != "csv" and received > 1
                self._overlapping = page.content.records[-1:] if may_overlap else []
                # Some servers give the page's size as the total, so a full page is not taken for the last.
                is_last = self._has_total() and not (may_overlap and received >= paging.size)
                return "" if is_last or not (received or overlapped) else self._numbered()
            case PageNumber():
                return "" if self._has_total() or not received else self._numbered()
        return ""

    def _numbered(self) -> str:
        match paging := self._table.paging:
            case Offset():
                offset = paging.first + self._count - len(self._overlapping)
                return with_query(self._url, {paging.parameter: str(offset), paging.size_parameter: str(paging.size)})
            case PageNumber():
                return with_query(self._url, {paging.parameter: str(paging.first + self._pages)})
        return self._url

    def _cursor(self, page: Fetched, paging: Cursor) -> str:
        cursor = page.pointer(paging.cursor)
        if not paging.more or isinstance(page.content, NoContent):
            return cursor
        more = page.value(paging.more).lower()
        if more not in ("true", "false", "1", "0"):
            raise AccessError(f'The answer has neither true nor false at "{paging.more}". Check `more`.')
        if more in ("true", "1") and not cursor:
            raise AccessError(f'The answer says that a page follows, but has no cursor at "{paging.cursor}".')
        return cursor if more in ("true", "1") else ""

    def _has_total(self) -> bool:
        return bool(self._table.total) and self._total is not None and self._count >= self._total

    def _stated_total(self, page: Fetched) -> int | None:
        if place := self._table.total:
            text = page.value(place).rpartition("/")[2]  # Content-Range is such as 0-24/319.
            if text.isdecimal() and len(text) < 16:
                self._total_name = f'"{place}"'
                return int(text)
            if self._pages == 1 and page.content.has_list and not isinstance(page.content, NoContent):
                raise AccessError(f'The answer has no number at "{place}", so it may not be whole. Check `total`.')
        elif self._table.check_pages and self._pages == 1:
            if found := page.content.page.total():
                self._total_name = str(found[1])
                return found[0]
            if (text := page.value(f"{_HEADER}X-Total-Count")).isdecimal() and len(text) < 16:
                self._total_name = "X-Total-Count"
                return int(text)
        return None

    def _note_total(self, page: Fetched, overlapped: bool) -> None:
        """A list that shrinks while it is read by position moves records onto pages that were read already."""
        total = self._stated_total(page)
        if total is None or total == self._total:
            return
        if self._total is None or overlapped:
            self._total = total
        elif isinstance(self._table.paging, Offset | PageNumber) and page.content.count:
            raise AccessError(f"The total went from {self._total:,} to {total:,}, so the list has shifted. Run again.")

    def _identity(self, record: Any) -> Any:
        return text_at(record, self._table.key) if self._table.key else record

    def _check_new(self, content: Content) -> None:
        if not content.count:
            return
        if any(earlier and content.repeats(earlier) for earlier in (self._first, self._latest)):
            raise AccessError("The server repeats a page, so the end cannot be reached. Check the settings for paging.")
        self._first, self._latest = self._first or content, content
        for record in content.records if self._table.key else ():
            if not (key := self._identity(record)):
                raise AccessError(f'A record has no "{self._table.key}", so it cannot be told from the others.')
            if key in self._keys:
                raise AccessError(f'The record "{key[:100]}" came twice. {_SHIFTED} Run again.')
            self._keys.add(key)

    def _check_end(self, page: Fetched) -> None:
        table = self._table
        way_out = "If it means something else, turn `check_pages` off."
        if self._total is not None and self._count < self._total:
            raise AccessError(
                f"The list ends after {counted(self._count, 'record')}, but {self._total_name} is {self._total:,}. "
                f"Run again, or check the settings for paging. {'' if table.total else way_out}".rstrip()
            )
        is_past_end = isinstance(table.paging, Offset | PageNumber) and (self._has_total() or not page.content.count)
        is_said_to_end = isinstance(table.paging, Cursor) and bool(table.paging.more)
        sign = "The Link header" if next_link(page.answer) else page.content.page.sign_of_more()
        if sign and table.check_pages and not (is_past_end or is_said_to_end):
            raise AccessError(f"{sign} says that another page follows. Set `paging` to follow it. {way_out}")


def _encoding_of(answer: Answer, table: HttpTable) -> str:
    headers = Message()
    headers["Content-Type"] = answer.headers.get("Content-Type", "")
    return table.encoding or headers.get_content_charset() or ""


def content_of(answer: Answer, table: HttpTable, expected: Sequence[str] = ()) -> Content:
    encoding = _encoding_of(answer, table)
    if table.format == "csv":
        # Any text passes for a header, so an error's message would be a table without records.
        if re.match(rb'\s*(?:<[?!\w]|\{\s*["}]|\[\s*[{\]])', answer.body):
            raise FormatError(
                "The answer is a web page, XML or JSON, not CSV. Check the address, the sign-in and `format`."
            )
        return CsvContent(answer.body, encoding, list(expected))
    return (XmlContent if table.format == "xml" else JsonContent)(answer.body, encoding, table.record_path)
