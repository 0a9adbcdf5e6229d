"""The quick looks at a block of lines, held against plain statements of their rules."""

import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats.csv_syntax import Dialect
from connections.formats.decoding import Block, text_blocks
from connections.formats.records import FormatError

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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_blocks_of_many_chunks_hold_the_whole_file(encoding):
    lines = [f"{number},Zoë 😀\r\n" for number in range(40_000)]
    saved = "".join(lines).encode(encoding)
    blocks = list(text_blocks(lambda: io.BytesIO(saved), "utf-8", size=2**18))
    assert len(blocks) > 2
    assert [each for block in blocks for each in enumerate(block.lines(), block.number)] == list(enumerate(lines, 1))


@pytest.mark.parametrize(("fault", "words"), [(b"\xe9", "not in the encoding"), (b"\0", "NUL character")])
def test_a_fault_deep_in_a_block_is_placed_at_its_line(fault, words):
    saved = "1,Zoë\r\n".encode() * 50_000 + b"2," + fault + b"\r\n3,x\r\n"
    with pytest.raises(FormatError, match=words) as raised:
        list(text_blocks(lambda: io.BytesIO(saved), "utf-8"))
    assert raised.value.number == 50_001
