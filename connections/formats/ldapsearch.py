"""What ldapsearch writes around the entries, which tells whether an export is whole."""

import re

from connections.formats.records import FormatError

TELLING_COMMENT = "(?i)^# ?(extended LDIF|numEntries|pagedresults)"
"""No other comment means anything to `ExportCheck`."""

_RESULT = re.compile(r"result: *([0-9]{1,9})\b.*")
_ERROR_OUTPUT = re.compile(r"(?:ldap_(?:result|search|bind|sasl)\S*: )?[A-Z][A-Za-z' ]{3,60} \(-?[0-9]{1,4}\)")
_COUNT = re.compile(r"# numEntries: *([0-9]{1,18}) *")
_COOKIE = re.compile(r"(?:# ?)?pagedresults:.*?\bcookie=(\S*) *", re.IGNORECASE)
_NOTES = ("search:", "result:", "matcheddn:", "text:", "ref:", "control:", "pagedresults:", "sortresult:", "vlvresult")


def is_note(line: str) -> bool:
    """Whether a line outside an entry belongs to a referral or to a search's result."""
    return line.lower().startswith(_NOTES)


class ExportCheck:
    """Follows an export, and raises `FormatError` at any sign that it ended early."""

    def __init__(self) -> None:
        self._entries = 0
        self._awaits_result = False
        self._awaits_page = False

    def count_entries(self, count: int) -> None:
        self._entries += count

    def read(self, line: str) -> None:
        """Takes a comment, or a line outside any entry."""
        if line.rstrip() == "# extended LDIF":
            self._start_search()
        elif result := _RESULT.fullmatch(line):
            if int(result[1]):
                raise _ended_early(f'the search gave "{line[:100]}"')
            self._awaits_result = False
        elif cookie := _COOKIE.fullmatch(line):
            self._awaits_page = bool(cookie[1])
        elif count := _COUNT.fullmatch(line):
            if int(count[1]) != self._entries:
                raise FormatError(
                    f'The export ended early or was edited: it says "{line}", but holds {self._entries}. '
                    "Export it again, or remove that line if the change was meant."
                )
            self._entries = 0

    def refuse_error_output(self, line: str) -> None:
        """Takes any line: where standard error went to the same file, its message lands even inside an entry."""
        if _ERROR_OUTPUT.fullmatch(line):
            raise _ended_early(f'the search gave "{line}"')

    def finish(self) -> None:
        if self._awaits_page:
            raise _ended_early("its last page has a cookie, so more pages were to come")
        self._require_result()

    def _start_search(self) -> None:
        self._require_result()
        self._awaits_result = True
        # Each page repeats the heading, but numEntries counts them all.
        if not self._awaits_page:
            self._entries = 0

    def _require_result(self) -> None:
        if self._awaits_result:
            raise _ended_early('it has ldapsearch\'s heading "# extended LDIF" but not its closing "result:" line')


def _ended_early(sign: str) -> FormatError:
    return FormatError(
        f"The export ended early: {sign}. Export it again in full; "
        "ldapsearch -E pr=500/noprompt asks for a large directory in pages."
    )
