"""What the sources of JSON and XML share."""

from collections.abc import Mapping
from decimal import Decimal
from typing import ClassVar

from connections.formats.nested import NestedReader
from connections.formats.pages import find_gap
from connections.formats.records import FormatError, Reader, Rows
from lines.components.sources.file import FileSource


class NestedSource(FileSource):
    check_pages: bool = True
    """The run fails if a next link, a total or a page number shows that the files are only a part of their list."""

    tabs: ClassVar = {"Checks": ["check_pages"]}
    sparse: ClassVar = True

    def combine(self, readers: Mapping[str, Reader]) -> None:
        nested = {name: reader for name, reader in readers.items() if isinstance(reader, NestedReader)}
        list_paths = frozenset().union(*(reader.list_paths for reader in nested.values()))
        for reader in nested.values():
            reader.list_paths = list_paths
        gap = self.check_pages and find_gap([(name, page) for name in nested for page in nested[name].pages])
        if gap and not (gap.amount and _has_column_adding_up_to(gap.amount, readers[gap.file])):
            raise FormatError(
                f"{gap.file} is a part of a longer list: {gap.reason} Save every page, and read them together with a "
                "wildcard and `files: all`. If a part is what you want, turn `check_pages` off."
            )

    def aligned(self, reader: Reader) -> Mapping[str, str]:
        return reader.lists if isinstance(reader, NestedReader) else {}


def _has_column_adding_up_to(amount: int, reader: Reader) -> bool:
    """Whether a `total` is that of an invoice, say. Serial numbers and ids may add up to anything by chance."""
    amounts = (name for name, is_list in reader.columns.items() if not is_list and not name.lower().endswith("id"))
    sums = dict.fromkeys(amounts, Decimal(0))
    for rows in (found for found in reader if isinstance(found, Rows)):
        for name in list(sums):
            try:
                sums[name] += sum(map(Decimal, rows.columns[name].drop_null().to_pylist()))
            except ArithmeticError:
                del sums[name]
    return amount in sums.values()
