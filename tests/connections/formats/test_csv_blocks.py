"""The quick looks at a block of lines, held against plain statements of their rules."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats.csv_syntax import Dialect
from connections.formats.decoding import Block

TEXTS = st.lists(st.sampled_from(['"', '"', '""', '"é"', ",", "a", "\n", "\r", "\r\n", "\t"]), min_size=1).map("".join)
CELL = r'(?:(?:"[^"\r\n]*")+|[^",\r\n]*)'


@settings(max_examples=500)
@given(TEXTS)
def test_a_block_is_regular_if_quotes_only_enclose_whole_cells(text):
    regular = re.fullmatch(rf"(?:{CELL}[,\r\n])*{CELL}", text)
    assert Dialect(",", '"', trim=True).is_regular(Block.of_lines(1, [text])) == bool(regular)


@given(TEXTS)
def test_a_block_knows_where_its_lines_end(text):
    block = Block.of_lines(1, [text])
    assert block.size == len(block.lines())
    assert block.ends.tolist() == [end.end() - 1 for end in re.finditer(rb"\r\n|\r|\n", block.data)]


@given(st.text("a\ufeff\x1a\ufb01\u00ef\r\n", min_size=1))
def test_a_block_tells_from_its_bytes_what_its_text_would(text):
    block = Block.of_lines(1, [text])
    assert block.has_seams == ("\ufeff" in text or "\x1a" in text)
    assert block.first_line() == re.split("[\r\n]", text)[0]
