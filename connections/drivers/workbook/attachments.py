"""What is attached to a sheet's rows, and has to follow them: links, comments, rules, filters, tables and names."""

from collections.abc import Mapping

from connections.drivers.workbook.moves import RowMoves, rows_of
from connections.drivers.workbook.parts import (
    Element,
    Parts,
    append,
    children,
    named,
    relation_id,
    remove,
    remove_from_list,
    required,
)
from connections.errors import AccessError
from connections.formats.workbooks.package import relations_part
from connections.formats.workbooks.sheets import area_name, area_named
from connections.formats.workbooks.values import stored_string

_RULES = ("conditionalFormatting", "dataValidation", "protectedRange", "ignoredError")
_FORMULAS = ("formula", "formula1", "formula2", "f")


class Attachments:
    def __init__(self, parts: Parts, name: str, moves: RowMoves) -> None:
        self._parts = parts
        self._name = name
        self._moves = moves
        self._part = parts.sheets()[name]
        self._sheet = parts.edit(self._part)

    def move_links(self, overwritten: Mapping[str, str]) -> None:
        """`overwritten` has the old text by cell. A link that spelt it out, as a mail address's does, is removed."""
        part = relations_part(self._part)
        relations = {each.get("Id"): each for each in self._parts.edit(part)} if part in self._parts.package else {}
        targets = {name: each.get("Target", "").casefold().rstrip("/") for name, each in relations.items()}
        unused, used = set(), set()
        for link in named(self._sheet, "hyperlink"):
            old = overwritten.get(link.get("ref", ""), "").strip().casefold().rstrip("/")
            cells = self._moves.cells(link.get("ref", ""), grow=False)
            if not cells or (old and targets.get(relation_id(link), "").endswith(old)):
                unused.add(relation_id(link))
                remove_from_list(link)
                continue
            used.add(relation_id(link))
            link.set("ref", cells)
            if old:
                link.attrib.pop("display", "")
        for name in (unused - used) & relations.keys():
            remove(relations[name])

    def follow_rows(self, new_headings: Mapping[int, str], referring_sheets: list[str]) -> None:
        """`new_headings` are by position. `referring_sheets` are the other sheets with rules or links."""
        self._follow_places(self._sheet, is_on_sheet=True)
        self._move_rules()
        self._move_filters(self._sheet, new_headings)
        for part in self._parts.related(self._part, "table"):
            self._move_table(self._parts.edit(part), new_headings)
        if self._moves.removed:
            self._move_comments()
            self._move_page_breaks()
        for name in named(self._parts.edit(self._parts.main), "definedName"):
            name.text = self._moves.formula(name.text or "", self._name, is_on_sheet=False)
        for part in referring_sheets:
            sheet = self._parts.edit(part)
            self._follow_places(sheet, is_on_sheet=False)
            for rule in named(sheet, *_RULES):
                self._follow_formulas(rule, is_on_sheet=False)

    def _move_rules(self) -> None:
        for rule in named(self._sheet, *_RULES):
            # Rules that came after Excel 2007 have their cells in a child.
            holder = next(children(rule, "sqref"), None)
            old = (rule.get("sqref", "") if holder is None else holder.text or "").split()
            new = [cells for name in old if (cells := self._moves.cells(name))]
            if not new:
                remove_from_list(rule)
                continue
            if holder is None:
                rule.set("sqref", " ".join(new))
            else:
                holder.text = " ".join(new)
            self._follow_formulas(rule, is_on_sheet=True, origin_moved=_top(new) - _top(old))

    def _follow_places(self, sheet: Element, *, is_on_sheet: bool) -> None:
        for link in named(sheet, "hyperlink"):
            if (place := link.get("location")) and not relation_id(link):
                link.set("location", self._moves.place(place, self._name, is_on_sheet=is_on_sheet))

    def _follow_formulas(self, rule: Element, *, is_on_sheet: bool, origin_moved: int = 0) -> None:
        def followed(formula: str) -> str:
            return self._moves.formula(formula, self._name, is_on_sheet=is_on_sheet, origin_moved=origin_moved)

        for formula in named(rule, *_FORMULAS):
            formula.text = formula.text and followed(formula.text)
        for threshold in named(rule, "cfvo"):
            if value := threshold.get("val"):
                threshold.set("val", followed(value))

    def _move_filters(self, root: Element, new_headings: Mapping[int, str]) -> None:
        for each in named(root, "autoFilter", "sortState", "sortCondition"):
            if not (old := each.get("ref")):
                continue
            if each.tag.endswith("autoFilter") and rows_of(old)[:1] == [self._moves.header]:
                each.set("ref", self._around_table(old, new_headings))
            elif cells := self._moves.cells(old):
                each.set("ref", cells)
            else:
                remove(each)

    def _move_table(self, table: Element, new_headings: Mapping[int, str]) -> None:
        old = area_named(table.get("ref", ""))
        if old.bottom < self._moves.header:
            return
        if old.top != self._moves.header or table.get("headerRowCount") == "0":
            raise AccessError(
                f'The Excel table "{table.get("displayName")}" does not start at the header of "{self._name}", so its '
                "rows cannot be kept in it. Move it to a sheet of its own, or convert it to a range."
            )
        table.set("ref", self._around_table(table.get("ref", ""), new_headings))
        self._move_filters(table, new_headings)
        columns = required(table, "tableColumns")
        for position in range(old.right + 1, area_named(table.get("ref", "")).right + 1):
            number = max(int(column.get("id", 0)) for column in columns) + 1
            name = stored_string(new_headings[position]).replace("\n", "_x000a_")
            append(columns, "tableColumn", id=str(number), name=name)
        columns.set("count", str(len(columns)))

    def _around_table(self, name: str, new_headings: Mapping[int, str]) -> str:
        """A range that starts at the header, with the new rows and with the new columns that adjoin it."""
        area, moves = area_named(name), self._moves
        _, bottom = moves.span(area.top, area.bottom) or (area.top, area.top)
        if area.bottom >= moves.old_last or area.bottom == area.top:
            bottom = max(bottom, moves.new_last)
        right = max(new_headings) if area.right + 1 in new_headings else area.right
        return area_name(area._replace(bottom=max(bottom, area.top + 1), right=right))

    def _move_comments(self) -> None:
        for kind, name in (("comments", "comment"), ("threadedComment", "threadedComment")):
            for part in self._parts.related(self._part, kind):
                for comment in named(self._parts.edit(part), name):
                    if cell := self._moves.cells(comment.get("ref", ""), grow=False):
                        comment.set("ref", cell)
                    else:
                        remove(comment)
        for part in self._parts.related(self._part, "vmlDrawing"):
            for shape in named(self._parts.edit(part), "shape"):
                self._move_comment_box(shape)

    def _move_comment_box(self, shape: Element) -> None:
        for row in named(shape, "Row"):
            old = int(row.text or 0) + 1
            if (new := self._moves.row(old)) is None:
                remove(shape)
                return
            row.text = str(new - 1)
            for anchor in named(shape, "Anchor"):
                # A column and its offset, then a row and its offset, for two corners.
                numbers = [int(each) for each in (anchor.text or "").split(",")]
                numbers[2::4] = [max(number + new - old, 0) for number in numbers[2::4]]
                anchor.text = ", ".join(map(str, numbers))

    def _move_page_breaks(self) -> None:
        for breaks in named(self._sheet, "rowBreaks"):
            for each in list(breaks):
                if new := self._moves.row(int(each.get("id", 0))):
                    each.set("id", str(new))
                else:
                    remove_from_list(each)
            breaks.set("manualBreakCount", str(sum(each.get("man") in ("1", "true") for each in breaks)))


def _top(names: list[str]) -> int:
    return min((row for name in names for row in rows_of(name)), default=1)
