"""Plain rows of an .xlsx sheet are read many at once. That must give just what parsing them gives."""

import random
import re

import pyarrow as pa
import pytest

from connections.formats import excel
from connections.formats.records import MAX_CELL_CHARACTERS, BadRecord, FormatError
from connections.formats.workbooks import package
from connections.formats.workbooks.sheets import column_letters
from tests.connections.formats.workbooks import SHEET, archive, parts_of, reader, workbook

CODES = [
    *("General", "0", "00000", "#,##0.00", "000.0##", "0.00;(000.0)", "0%", "@", "000-00-0000", '"E"000'),
    *("[<=999]0000;000000", "dd/mm/yyyy", "yyyy-mm-dd hh:mm:ss", "h:mm", "[h]:mm"),
]
NUMBERS = [
    *("0", "-0", "007", "1.50", "60", "61", "60.99999999999", "2958465", "2958466", "0.000001", "0.0000001", " 7"),
    *("1.4999999999999999E-2", "1E+21", "1e3", "999999999999999", "-99999999999999", "9007199254740993", "1e999"),
    *("0.30000000000000004", "1234.5599999999999", "45382.9999999999", "45382.00000289352", "123456789012345678901"),
]
TEXTS = [
    *("", " ", "\u00a0", "Ann", " Zoe\u0308 ", "R&amp;D", "&lt;row&gt;", "&#233;&#x1F600;", "a\r\nb", "a&#13;b", "0"),
    *("a_x000D_b", "_x005F_x0041_", "_xD800_", "_x0020_", '"c r="A1"', "System.Object[]", "#N/A", "42", "名前", "]]"),
]
UNUSUAL_CELLS = [
    ' t="inlineStr"><is><r><t>a </t></r><r><t>b</t></r></is></c>',
    ' t="inlineStr"><is><t>a</t><rPh><t>b</t></rPh></is></c>',
    ' t="str"><v><![CDATA[</row><row r="999"></row>]]></v></c>',
    ' t="str"><v>a > b</v></c>',
    " t='b'><v>1</v></c>",
    ' t="s"><v> 1</v></c>',
]
START = '<row r="1"><c r="A1" t="str"><v>a</v></c><c r="B1" t="str"><v>b</v></c></row>'


def _add_styles(book, sheet):
    for at, code in enumerate(CODES):
        sheet.write(1, at, 1, book.add_format({"num_format": code}))


PARTS = [parts_of(workbook(["a"], edit=_add_styles, date_1904=from_1904)) for from_1904 in (False, True)]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(package, "_FIRST_PIECE_BYTES", 256)
    monkeypatch.setattr(package, "_PIECE_BYTES", 2048)


@pytest.fixture
def read_at_once(monkeypatch):
    """The numbers of the rows that were taken in bulk."""
    numbers, at_once = [], excel.ExcelReader._at_once

    def watched(*arguments):
        records = at_once(*arguments)
        numbers.extend(records.numbers.to_pylist() if records else [])
        return records

    monkeypatch.setattr(excel.ExcelReader, "_at_once", watched)
    return numbers


def outcome(data, **options):
    found = []
    try:
        source = reader(data, **options)
        for rows in source:
            if isinstance(rows, BadRecord):
                found.append(rows)
                continue
            native = {name: mask.to_pylist() for name, mask in rows.native.items()}
            for at, record in enumerate(pa.table({"row": rows.numbers, **rows.columns}).to_pylist()):
                reasons = {name: reasons[at] for name, reasons in rows.unreadable.items() if at in reasons}
                found.append((record, {name for name, mask in native.items() if mask[at]}, reasons))
    except FormatError as error:
        return str(error), error.number
    return found, source.corrections


def assert_as_when_parsed(data, **options):
    found = outcome(data, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(package.Parser, "is_between_elements", lambda *_: False)
        assert found == outcome(data, **options)
    return found


def book(rows, strings=("<si><t>x</t></si>",), after="", prefix="", from_1904=False, encoding="utf-8"):
    def part(xml):
        xml = re.sub("</?(?=[a-z])", rf"\g<0>{prefix}", xml)
        return f'<?xml version="1.0" encoding="{encoding}"?>{xml}'.encode(encoding, "surrogateescape")

    sheet = part(f"<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>")
    return archive(PARTS[from_1904] | {SHEET: sheet, "xl/sharedStrings.xml": part(f"<sst>{''.join(strings)}</sst>")})


def any_number(chance):
    size = 10 ** chance.randint(0, 16)
    number = chance.choice([chance.randrange(size), round(chance.uniform(-size / 9, size), chance.randint(0, 8))])
    day = chance.randrange(60_000) + chance.choice([0, chance.randrange(86_400) / 86_400, chance.random()])
    return chance.choice([chance.choice(NUMBERS), repr(number), f"{number:.17G}", repr(day)])


def any_cell(chance):
    """What follows the reference in a cell's tag."""
    style, text = f' s="{chance.randint(0, len(CODES) + 1)}"', chance.choice(TEXTS)
    formula = chance.choice(["", "", "<f>A1&amp;B1</f>", '<f t="shared" si="0"/>', '<f aca="false">"a"</f>'])
    if chance.random() < 0.003:
        return chance.choice(UNUSUAL_CELLS)
    return chance.choice(
        [
            *[f"{style}><v>{any_number(chance)}</v></c>"] * 4,
            f' t="n"{style}>{formula}<v>{chance.randint(1, 99)}</v></c>',
            f'{style} t="s"><v>{chance.randrange(100)}</v></c>',
            f' t="inlineStr"><is><t>{text}</t></is></c>',
            f'{style}><is><t xml:space="preserve">{text}</t></is></c>',
            f' t="str">{formula}{chance.choice([f"<v>{text}</v>", "<v/>"])}</c>',
            f' t="b"><v>{chance.randint(0, 1)}</v></c>',
            f' t="e">{formula}<v>{chance.choice(["#N/A", "#REF!", " "])}</v></c>',
            f' t="d"><v>{chance.choice(["2024-03-31T00:00:00", "soon"])}</v></c>',
            chance.choice([f"{style}/>", " />", "></c>", "><v></v></c>", "><is><t/></is></c>"]),
        ]
    )


def any_sheet(chance):
    columns = sorted(chance.sample([0, 1, 2, 3, 4, 25, 26, 27], chance.randint(1, 5)))
    header = {at: f' t="str"><v>h{at}</v></c>' for at in columns}
    rows, number, space = [], 0, chance.choice(["", "", "\r\n  "])
    for count in range(100):
        number += chance.choice([1, 1, 1, 3])
        cells = {at: any_cell(chance) for at in columns if chance.random() < 0.8}
        if not count or chance.random() < 0.01:
            cells = header
        elif chance.random() < 0.01:
            cells = dict.fromkeys(columns, ' t="str"><v>----</v></c>')
        elif chance.random() < 0.02:
            cells[chance.choice([0, 5, 702, 16_383])] = any_cell(chance)
        inner = space.join(f'<c r="{column_letters(at)}{number}"{cells[at]}' for at in sorted(cells))
        more = chance.choice(["", ' spans="1:8" x14ac:dyDescent="0.25"', ' hidden="1"'])
        rows.append(f'<row r="{number}"{more}' + (f">{space}{inner}</row>" if inner else "/>"))
    return space.join(rows), columns


@pytest.mark.parametrize("seed", range(8))
def test_any_sheet_is_read_as_when_parsed(seed, read_at_once):
    chance = random.Random(seed)
    rows, columns = any_sheet(chance)
    strings = [f"<si><t>{chance.choice(TEXTS)}</t></si>" for _ in range(100)]
    strings[chance.randrange(100)] = chance.choice(["<si/>", "<si><r><t>a</t></r><r><t>b</t></r></si>", strings[0]])
    top = chance.randint(10, 140)
    merge = chance.choice(["", f'<mergeCell ref="A{top}:C{top + chance.randint(0, 30)}"/>'])
    data = book(rows, strings, merge, chance.choice(["", "", "x:"]), chance.random() < 0.3)
    names = [f"h{at}" for at in columns]
    options = {"typed": chance.sample(names, 1), "skip": chance.choice([0, 0, 40]), "trim": chance.random() < 0.7}
    assert_as_when_parsed(data, expected=names, **options)
    assert read_at_once


def plain(first, last):
    return "".join(f'<row r="{at}"><c r="A{at}"><v>{at}</v></c></row>' for at in range(first, last + 1))


def around(xml, **options):
    return book(START + plain(2, 99) + xml + plain(101, 200), **options)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ('<c r="A100"><f>1+1</f></c>', "no stored result"),
        ('<c r="A100"><f>1+1</f><v/></c>', "no stored result"),
        ('<c r="A100"><f>1+1</f><v>0</v></c>', "no stored result"),
        ('<c r="A100" t="str"><v>b</v></c><c r="B100" t="str"><v>a</v></c>', "second header"),
        ('<c r="A100"><v>1</v></c><c r="A100"><v>2</v></c>', "damaged"),
        ('<c r="XFE100"><v>1</v></c>', "damaged"),
        ('<c r="A100" s="1" s="1"><v>1</v></c>', "damaged"),
        ('<c r="A100"><v>abc</v></c>', "damaged"),
        ('<c r="A100"><v>1</t></c>', "damaged"),
        ('</row><row r="100">', "damaged"),
        *((f'<c r="A100" t="s"><v>{index}</v></c>', "damaged") for index in ("1", "-1", "9" * 30, "0x0")),
        *(
            (f'<c r="A100" t="str"><v>{text}</v></c>', "damaged")
            for text in ("&", "&e;", "&#0;", "&#xg;", "\x01", "\uffff", "]]>", "\udcff", "\udced\udca0\udc80")
        ),
    ],
)
def test_a_fault_among_plain_rows_is_named(cells, message):
    assert message in assert_as_when_parsed(around(f'<row r="100">{cells}</row>'))[0]


def test_rows_are_in_order_across_pieces():
    for last in range(8, 24):
        assert "damaged" in outcome(book(START + plain(2, last) + plain(last, 60)))[0]


def test_shared_texts_count_towards_the_length_of_a_row():
    cells = "".join(f'<c r="{letter}100" t="s"><v>0</v></c>' for letter in "AB")
    data = around(f'<row r="100">{cells}</row>', strings=[f"<si><t>{'x' * (MAX_CELL_CHARACTERS // 2 + 1)}</t></si>"])
    assert outcome(data) == ("The row is longer than 10,000,000 characters. Shorten it.", 100)


@pytest.mark.parametrize("form", ["<!--{}-->", "<![CDATA[{}]]>", "<?note {}?>"])
def test_what_only_looks_like_rows_is_not_read(form):
    found, _ = outcome(around(form.format(plain(100, 400))))
    assert [record["row"] for record, _, _ in found] == [*range(2, 100), *range(101, 201)]


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16"])
def test_other_encodings_are_honoured(encoding):
    found, _ = outcome(around('<row r="100"><c r="A100" t="str"><v>Ã©</v></c></row>', encoding=encoding))
    assert found[98][0]["a"] == "Ã©"


def test_rows_after_an_unusual_one_are_read_in_bulk_again(read_at_once):
    assert_as_when_parsed(around(f'<row r="100"><c r="A100"{UNUSUAL_CELLS[0]}</row>'))
    assert {20, 200} <= set(read_at_once)
    assert 100 not in read_at_once
