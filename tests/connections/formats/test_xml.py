import io

import pytest

from connections.formats import sparse
from connections.formats.records import FormatError
from connections.formats.xml import XmlReader, check_record_path
from tests.connections.formats.support import numbers, records

XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'


def reader_of(text, **options):
    return XmlReader(lambda: io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def read(text, **options):
    return records(reader_of(text, **options))


def test_a_child_that_any_record_repeats_is_a_list_in_all():
    reader = reader_of('<r><u id="1"><g>a</g><name><first>Jo</first></name></u><u id="2"><g>b</g><g>c</g></u></r>')
    assert list(reader.columns.items()) == [("id", False), ("g", True), ("name_first", False)]
    assert records(reader) == [{"id": "1", "g": ["a"], "name_first": "Jo"}, {"id": "2", "g": ["b", "c"]}]


def test_repeated_structures_stay_aligned():
    text = '<r><u><j n="1"><a>x</a></j><j/><j n="3">t</j></u><u><j><b>y</b></j></u></r>'
    assert read(text) == [{"j": ["", "", "t"], "j_n": ["1", "", "3"], "j_a": ["x", "", ""]}, {"j_b": ["y"]}]


def test_namespaces_nil_and_pretty_printing():
    text = f"""<r xmlns="urn:a" xmlns:p="urn:b" {XSI}>
      <p:u p:id="1" xsi:schemaLocation="urn:a a.xsd">
        <end xsi:nil="true"/>
        <name>
          Jo <!-- c -->D<?pi?>oe
        </name>
        <note><![CDATA[<b>]]> &amp; &#233;</note>
      </p:u>
    </r>"""
    assert read(text, record_path="/r/q:u") == [{"id": "1", "name": "Jo Doe", "note": "<b> & é"}]


def test_a_records_own_text_is_named_after_it():
    assert read('<r><g id="1">a</g><g>b</g><g/></r>') == [{"g": "a", "id": "1"}, {"g": "b"}, {}]


def test_text_around_elements_is_kept():
    assert read("<r><u><p>a <b>b</b> c</p></u></r>") == [{"p": "a b c", "p_b": "b"}]


@pytest.mark.parametrize(
    ("path", "ids"),
    [("", "14"), ("/r", "0"), ("/r/a/u", "2"), ("/r/*/u", "25"), ("//u", "235"), ("/r/a//u", "23"), ("//b/*", "5")],
)
def test_record_paths(path, ids):
    text = '<r id="0"><a id="1"><u id="2"><u id="3"/></u></a><b id="4"><u id="5"/></b></r>'
    assert [record["id"] for record in read(text, record_path=path)] == list(ids)


def test_a_record_inside_a_record_is_no_part_of_it():
    assert read("<r><u><n>a</n><u><n>b</n></u></u></r>", record_path="//u") == [{"n": "a"}, {"n": "b"}]


@pytest.mark.parametrize("path", ["u", "/", "/r/", "///u", "/r/u[1]", "/r/@id", "/r/..", "/r/text()", "/a|/b", "/1"])
def test_other_paths_are_refused(path):
    with pytest.raises(ValueError, match="simple path"):
        check_record_path(path)
    with pytest.raises(FormatError, match="`record_path`"):
        reader_of("<r/>", record_path=path)


@pytest.mark.parametrize("path", ["/r/user", "/r/users/person", "/users/u", "//person", "/r/users/u/id/x/y"])
def test_a_path_that_misses_the_records_lists_those_found(path):
    with pytest.raises(FormatError, match=r"`record_path`.*/r/users/u"):
        reader_of("<r><users><u><id>1</id></u></users></r>", record_path=path)


def test_another_root_is_no_empty_container():
    with pytest.raises(FormatError, match="/error"):
        reader_of("<error>Denied</error>", record_path="/r/u")


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("<r/>", ""),
        ("<r>\n</r>", "/r/users/u"),
        ("<r><users/></r>", "//u"),
        ("<r><count>0</count></r>", "/r/u"),
        ('<r><about by="hr"><day>1</day></about><users/></r>', "/r/users/u"),
    ],
)
def test_an_empty_container_is_no_records(text, path):
    assert read(text, record_path=path) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<r><u><a_b>1</a_b></u><u><a><b>2</b></a></u></r>", '"a_b" and "a/b"'),
        ('<r><u id="1"><id>2</id></u></r>', '"id"'),
        ('<r xmlns:p="urn:p"><u id="1" p:id="2"/></r>', '"id"'),
        ('<r><u u="1">2</u></r>', '"u"'),
    ],
)
def test_two_parts_with_one_name_are_refused(text, words):
    with pytest.raises(FormatError, match=words):
        reader_of(text)


def test_line_numbers_go_beyond_sixteen_bits():
    reader = reader_of("<r>\n<u/>" + "\n" * 65_532 + "<u/>\n<u>\n<a>1</a>\n</u>\n<u/><u/>\n</r>")
    assert numbers(reader) == [2, 65_534, 65_535, 65_538, 65_538]


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_the_document_says_its_encoding(encoding):
    assert read(f'<?xml version="1.0" encoding="{encoding}"?>\n<r><u>é€</u></r>'.encode(encoding)) == [{"u": "é€"}]


def test_the_setting_overrides_the_declaration():
    data = '<?xml version="1.0" encoding="utf-16"?><r><u>é</u></r>'.encode("cp1252")
    assert read(data, encoding="cp1252") == [{"u": "é"}]


def test_a_file_cut_anywhere_is_refused():
    text = '<r><u a="1"><b>x &amp; y</b></u><u/></r>'
    for length in range(len(text)):
        with pytest.raises(FormatError, match="ends early"):
            reader_of(text[:length])


@pytest.mark.parametrize("text", ["<r>\n<u></v></r>", "<r/>\n<r><u/></r>", "<r>\n<u>a & b;</u></r>"])
def test_broken_markup_gives_its_line(text):
    with pytest.raises(FormatError) as raised:
        reader_of(text)
    assert raised.value.number == 2


def test_internal_entities_are_expanded():
    text = '<!DOCTYPE r [<!ENTITY co "Acme">]><r><u a="&co;">&co; Ltd</u><u>&co;</u></r>'
    assert read(text) == [{"u": "Acme Ltd", "a": "Acme"}, {"u": "Acme"}]


@pytest.mark.parametrize(
    "text",
    [
        '<!DOCTYPE r [<!ENTITY e SYSTEM "{value}">]><r><u>&e;</u></r>',
        '<!DOCTYPE r [<!ENTITY e SYSTEM "{value}">]><r>&e;<u/></r>',
        '<!DOCTYPE r SYSTEM "{dtd}"><r><u>&e;</u></r>',
        '<!DOCTYPE r SYSTEM "{dtd}"><r><u a="x&e;"/></r>',
        '<!DOCTYPE r [<!ENTITY % p SYSTEM "{dtd}">%p;]><r><u>&e;</u></r>',
        '<!DOCTYPE r [<!ENTITY e "<u>1</u>">]><r>&e;&e;</r>',
        "<r><u>&nbsp;</u></r>",
        "<r>\n<u>&nbsp;</u>\n<u/>\n</r>",
        "<r>\n<u>&nbsp;</u>\n<r><u/></r>",
    ],
)
def test_an_entity_is_never_fetched_or_dropped(text, tmp_path):
    value, dtd = tmp_path / "value", tmp_path / "r.dtd"
    value.write_text("private")
    dtd.write_text('<!ENTITY e "private">')
    with pytest.raises(FormatError, match="entities expanded"):
        reader_of(text.format(value=value.as_uri(), dtd=dtd.as_uri()))


def test_an_external_dtd_is_not_read(tmp_path):
    dtd = tmp_path / "r.dtd"
    dtd.write_text("not a DTD")
    assert read(f'<!DOCTYPE r SYSTEM "{dtd.as_uri()}"><r><u>1</u></r>') == [{"u": "1"}]


def test_an_entity_bomb_is_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(FormatError, match="too much text"):
        reader_of(f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}]><r><u>&e9;</u></r>')


@pytest.mark.parametrize("depth", [101, 100_000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(FormatError, match="nested more than 100"):
        reader_of("<a>" * depth + "</a>" * depth)


def test_nesting_within_the_limit_is_read():
    assert read("<a>" * 100 + "x" + "</a>" * 100) == [{"_".join("a" * 98): "x"}]


@pytest.mark.parametrize("part", ["<a/>\n" * 120, '<a i="" j=""/>\n' * 40])
def test_a_record_of_too_many_values_is_refused_before_its_end(part, monkeypatch):
    monkeypatch.setattr(sparse, "MAX_RECORD_VALUES", 100)
    with pytest.raises(FormatError, match="One record holds more") as caught:
        reader_of(f"<r><u/>\n<u>{part}")
    assert caught.value.number == 2


def test_too_many_attributes_within_a_record_give_their_line():
    attributes = " ".join(f'a{number}=""' for number in range(2_001))
    with pytest.raises(FormatError, match="2,000 different attributes") as caught:
        reader_of(f"<r><u>\n<a {attributes}/></u></r>")
    assert caught.value.number == 2


def test_a_record_within_a_record_has_its_line_beyond_sixteen_bits():
    text = "<r>" + "\n" * 70_000 + "<u><n>a</n>\n<team>\n<u><n>b</n></u></team></u></r>"
    assert numbers(reader_of(text, record_path="//u")) == [70_001, 70_003]
