import base64
import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats import decoding, directory, ldif_lines, sparse
from connections.formats.dn import escape_dn_value
from connections.formats.ldif import LdifReader
from connections.formats.records import FormatError
from tests.connections.formats.support import numbers, records


def reader_of(text, **options):
    return LdifReader(lambda: io.BytesIO(text.encode()), **options)


def read(text, **options):
    return records(reader_of(text, **options))


def b64(data):
    return base64.b64encode(data).decode()


def test_folding_base64_letter_case_and_the_last_entry():
    reader = reader_of(
        "\ufeffversion: 1\r\n\r\n# peo\r\n ple\r\ndn: cn=a,dc=x\r\ntitle: Net\r\n work\r\n  lead\r\n"
        "cn: a\r\n# note\r\nCN:: w6k=\r\ndescription:\r\n\r\n\r\n\r\nDN: cn=b,dc=x\r\ncn:b"
    )
    assert list(reader.columns.items()) == [("dn", False), ("title", True), ("cn", True)]
    assert records(reader) == [
        {"dn": "cn=a,dc=x", "title": ["Network lead"], "cn": ["a", "é"]},
        {"dn": "cn=b,dc=x", "cn": ["b"]},
    ]
    assert numbers(reader) == [5, 16]


@pytest.mark.parametrize("text", ["", "\n \n", "version: 1\n", "# nothing\n"])
def test_no_entries(text):
    assert reader_of(text, base_dn="dc=x").columns == {"dn": False}
    assert read(text) == []


def test_a_line_of_spaces_after_an_entry_is_no_part_of_its_last_value():
    assert read("dn: cn=a\ncn: a\n   \n\ndn: cn=b\ncn: b \n  ") == [
        {"dn": "cn=a", "cn": ["a"]},
        {"dn": "cn=b", "cn": ["b "]},
    ]


def test_files_joined_end_to_end():
    assert read("\ufeffversion: 1\ndn: cn=a\n\n\ufeffversion: 1\ndn: cn=b\n") == [{"dn": "cn=a"}, {"dn": "cn=b"}]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("objectGUID:: 1MOyoQ0KX06KmwwdLj9KWw==", "a1b2c3d4-0a0d-4e5f-8a9b-0c1d2e3f4a5b"),
        ("objectGUID: 0123456789abcdef", "33323130-3534-3736-3839-616263646566"),
        ("objectGUID: a1b2c3d4-0a0d-4e5f-8a9b-0c1d2e3f4a5b", "a1b2c3d4-0a0d-4e5f-8a9b-0c1d2e3f4a5b"),
        ("objectSid:: AQUAAAAAAAUVAAAA3PTcO4M9K0aCi6YoAAIAAA==", "S-1-5-21-1004336348-1177238915-682003330-512"),
        ("objectSid: S-1-5-32-544", "S-1-5-32-544"),
        ("objectSid:: AQUA", "AQUA"),
        ("thumbnailPhoto:: YWJj", "YWJj"),
        ("other;binary:: YWJj", "YWJj"),
        ("other:: /9j/", "/9j/"),
        ("other:: AAEC", "AAEC"),
        ("other:: IGEKYg==", " a\nb"),
    ],
)
def test_binary_values(line, value):
    assert read(f"dn: cn=a\n{line}\n") == [{"dn": "cn=a", line.split(":")[0].lower(): [value]}]


@pytest.mark.parametrize("name", ["cn", "objectguid", "objectsid", "jpegphoto"])
@pytest.mark.parametrize("others", [[], [b"\xff", b"\xc3", b"\xed\xa0\x80"]])
def test_base64_gives_what_a_server_s_bytes_give(name, others):
    chance = random.Random(1)
    parts = [*(bytes([code]) for code in range(33)), *[b"a", b"=", b"abcd", "é".encode(), "😀".encode()] * 20, *others]
    values = [b"".join(chance.choices(parts, k=chance.randint(1, 12))) for _ in range(500)]
    [entry] = read("dn: cn=a\n" + "".join(f"{name}:: {b64(value)}\n" for value in values))
    assert entry[name] == [directory.value_as_text(name, value) for value in values]


@pytest.mark.parametrize("written", ["YQ==", "YR==", "\tYQ== "])
def test_other_spellings_of_base64(written):
    assert read(f"dn: cn=a\ncn::{written}\njpegPhoto::{written}\n") == [
        {"dn": "cn=a", "cn": ["a"], "jpegphoto": ["YQ=="]}
    ]


def test_passwords_are_left_out_unless_declared():
    text = "dn: cn=a\nuserPassword: one\nUSERPASSWORD;binary:: !\nunicodePwd:< file:///p\nms-Mcs-AdmPwd: two\n"
    assert read(text) == [{"dn": "cn=a"}]
    assert reader_of(text).columns == {"dn": False}
    assert read(text, declared=["MS-MCS-admpwd"]) == [{"dn": "cn=a", "ms-mcs-admpwd": ["two"]}]


@pytest.mark.parametrize(
    "lines",
    ["userPassword hunter2", "userPassword:: hunter2", "userPassword: a\nhunter2", "userPassword hunter2:x"],
)
def test_a_password_is_never_echoed(lines):
    [bad] = read(f"dn: cn=a\n{lines}\n", declared=["userPassword"])
    assert "hunter2" not in bad.reason


def test_additions_are_merged_into_the_entry_before():
    addition = "dn: cn=g, dc=X\nchangetype: modify\nadd: member\nmember: {}\n-\n\n"
    text = "dn: CN=G,DC=x\nchangetype: add\nmember: a\n\n" + addition.format("b") + addition.format("c")
    assert read(text) == [{"dn": "CN=G,DC=x", "member": ["a", "b", "c"]}]


@pytest.fixture
def block_size(monkeypatch):
    monkeypatch.setattr(decoding, "_CHUNK_BYTES", 4)
    return lambda size: monkeypatch.setattr(ldif_lines, "_BLOCK_CHARACTERS", size)


@pytest.mark.parametrize("size", [1, 50, 130, 1000])
def test_a_block_may_end_anywhere(block_size, size):
    block_size(size)
    addition = "dn: {}\nchangetype: modify\nadd: member\nmember: {}\n-\n\n".format
    reader = reader_of(
        f"dn: cn=g\n\n{addition('CN=G', 'a')}# between\n\n{addition('cn=g', 'é')}"
        f"{addition('cn=h', 'c')}{addition('cn=h', 'd')}dn: cn=h\ncn: h\n\n# numEntries: 6\n\n"
    )
    group, stray, also_stray, last = records(reader)
    assert (group, last) == ({"dn": "cn=g", "member": ["a", "é"]}, {"dn": "cn=h", "cn": ["h"]})
    assert (stray.number, also_stray.number) == (17, 23)


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize("more", ["cn: abc\n", "\ndn: cn=g\nchangetype: modify\nadd: cn\ncn: abc\n"])
def test_too_large_an_entry_is_named_by_its_line(block_size, monkeypatch, size, more):
    block_size(size)
    monkeypatch.setattr(sparse, "MAX_RECORD_CHARACTERS", 100)
    with pytest.raises(FormatError, match="One record holds more") as refusal:
        reader_of("dn: cn=a\n\ndn: cn=g\n" + more * 15)
    assert refusal.value.number == 3


def test_with_a_spill_folder_the_file_is_parsed_once(tmp_path):
    text = "dn: cn=a\ncn:: w6k=\nuserPassword: hunter2\n\nbad\n\ndn: cn=b\nsn: b\n"
    file, spill = tmp_path / "in.ldif", tmp_path / "spill"
    file.write_text(text)
    spill.mkdir()
    reader = LdifReader(lambda: file.open("rb"), spill=spill)
    file.unlink()
    assert records(reader) == records(reader) == read(text)
    del reader
    assert not any(spill.iterdir())


def test_a_file_that_gains_an_attribute_after_the_scan_is_refused(tmp_path):
    file = tmp_path / "in.ldif"
    file.write_text("dn: cn=a\n")
    reader = LdifReader(lambda: file.open("rb"))
    file.write_text("dn: cn=a\ncn: a\n")
    with pytest.raises(FormatError, match="changed while"):
        list(reader)


@pytest.mark.parametrize(
    "lines",
    [
        "member;range=1-*: b\nmember;Range=0-0: a",
        "member:\nmember;range=0-1: a\nmember;range=0-1: b\nmember;range=2-*:",
        "member;range=0-0: a\n\ndn: cn=g\nchangetype: modify\nadd: member\nmember;range=1-*: b\n-",
    ],
)
def test_ranges_are_merged(lines):
    assert read(f"dn: cn=g\n{lines}\n") == [{"dn": "cn=g", "member": ["a", "b"]}]


def test_a_group_of_a_hundred_thousand():
    members = [f"cn=u{n},dc=x" for n in range(100_000)]
    assert read("dn: cn=g\n" + "".join(f"member: {dn}\n" for dn in members)) == [{"dn": "cn=g", "member": members}]


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ("dn: cn=b\nmember;range=0-0: a", ["member", "range 1-*"]),
        ("dn: cn=b\nmember;range=0-0: a\nmember;range=5-*: a", ["member", "range 1-4"]),
        ("dn: cn=b\nmember;range=5-*: a", ["member", "range 0-4"]),
        ("dn: cn=b\nmember;range=x: a", ["member", "range"]),
        ("dn: cn=b\njpegPhoto:< file:///photo.jpg", ["jpegphoto", ":<"]),
        ("dn: cn=b\ncn:: w6k", ["cn", "base64"]),
        ("dn:: /w==", ["dn", "UTF-8"]),
        ("dn: nobody", ["distinguished name"]),
        ("dn: cn=b\nchangetype: delete", ["delete"]),
        ("dn: cn=b\ncontrol: 1.2.3 true\nchangetype: delete", ["delete"]),
        ("dn: cn=b\ncn: b\nchangetype: delete", ["delete"]),
        ("dn: cn=b\nchangetype: modify\nadd: cn\ncn: b\n-", ["modify", "follow"]),
        ("dn: cn=a\nchangetype: modify\nadd: cn\ncn: b\n-\ndelete: sn\n-", ["modify"]),
        ("dn: cn=b\ncn: b\ndn: cn=c", ["second"]),
        ("dn: cn=b\ncn: b\n \ndn: cn=c", ["second"]),
        ("cn: b", ["dn:"]),
        (" dn: cn=b", ["dn:"]),
    ],
)
def test_a_bad_record_between_good_ones(record, words):
    before, bad, after = read(f"dn: cn=a\n\n{record}\n\ndn: cn=z\n")
    assert (before, bad.number, after) == ({"dn": "cn=a"}, 3, {"dn": "cn=z"})
    assert all(word in bad.reason for word in words)


def test_a_change_log_entry_is_an_entry():
    [entry] = read("dn: changeNumber=1,cn=changelog\ntargetDN: cn=a\nchangeType: delete\n")
    assert entry["changetype"] == ["delete"]


def test_only_the_entries_kept_give_names_and_faults():
    reader = reader_of(
        "dn: ou=G,dc=x\nobjectClass: unit\nou: G\n\ndn: cn=g,ou=G,dc=x\nobjectClass: Group\n\n"
        "dn: cn=u,dc=x\nobjectClass: group\nphoto:< file:///u\nmail: u\n",
        base_dn="OU=g, DC=x",
        object_classes=["GROUP", "other"],
    )
    assert records(reader) == [{"dn": "cn=g,ou=G,dc=x", "objectclass": ["Group"]}]
    assert list(reader.columns) == ["dn", "objectclass"]


@pytest.mark.parametrize("base_dn", ["people", "dc=y"])
def test_a_wrong_base_dn_is_refused(base_dn):
    with pytest.raises(FormatError, match="`base_dn`"):
        reader_of("dn: cn=a,dc=x\n", base_dn=base_dn)


HEADING = "# extended LDIF\n#\n\n"
FIRST_PAGE = HEADING + "dn: cn=a\n\n# search result\nsearch: 2\nresult: 0 Success\npagedresults: cookie=AgA=\n"
LAST_PAGE = HEADING + "dn: cn=b\n\nsearch: 3\nresult: 0 Success\npagedresults: cookie=\n\n# numEntries: 2\n"


@pytest.mark.parametrize(
    "text",
    [
        FIRST_PAGE + LAST_PAGE,
        "dn: cn=a\n\n# pagedresults: cookie=AgA=\ndn: cn=b\n\n# pagedresults: cookie=\n",
        "dn: cn=a\n\n# search reference\nref: ldap://other.example/dc=y\n\ndn: cn=b\n\n# numEntries: 2\n",
        "dn: cn=a\n\n# numEntries: 1\ndn: cn=b\n\n# numEntries: 1\n",
    ],
)
def test_referrals_and_trailers_are_no_entries(text):
    assert read(text) == [{"dn": "cn=a"}, {"dn": "cn=b"}]


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("dn: cn=a\n\nsearch: 2\nresult: 4 Size limit exceeded\n", "Size limit"),
        ("dn: cn=a\nSize limit exceeded (4)\n", "Size limit"),
        ("dn: cn=a\nldap_result: Can't contact LDAP server (-1)\n", "contact"),
        ("dn: cn=a\n\n# numEntries: 2\n", "numEntries"),
        (FIRST_PAGE, "cookie"),
        ("dn: cn=a\n\n# pagedresults: estimate=9 cookie=AgA=\ndn: cn=b\n", "cookie"),
        (HEADING + "dn: cn=a\n", "result:"),
        (HEADING + "dn: cn=a\n\n" + LAST_PAGE, "result:"),
    ],
)
def test_an_export_that_ended_early_is_refused(text, sign):
    with pytest.raises(FormatError, match=f"ended early.*{sign}"):
        reader_of(text)


def test_an_attribute_named_result_is_data():
    assert read("dn: cn=a\nresult: 4 stars (4)\n") == [{"dn": "cn=a", "result": ["4 stars (4)"]}]


texts = st.text(st.sampled_from("a é:<#-\n\r\t\u2028\x85😀\ufeff"), min_size=1, max_size=12)
attributes = st.dictionaries(st.sampled_from(["cn", "ref", "version", "sn;lang-fr"]), st.lists(texts, min_size=1))


def written(name, value, random):
    name = random.choice([name, name.upper()])
    if value[0] in " :<" or value[-1] in " \t" or "\n" in value or "\r" in value or random.random() < 0.3:
        return f"{name}:: {b64(value.encode())}"
    return f"{name}:{' ' * random.randrange(3)}{value}"


def folded(line, random):
    width = random.choice([1, 2, 5, 76])
    return [" " * bool(start) + line[start : start + width] for start in range(0, len(line), width)]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(texts, attributes), max_size=4), st.randoms(use_true_random=True))
def test_any_way_of_writing_entries_reads_back_the_same(entries, random):
    entries = [{"dn": f"cn={escape_dn_value(name)},dc=x", **values} for name, values in entries]
    lines, starts = random.choice([[], ["version: 1"], ["version: 1", ""]]), []
    for entry in entries:
        for name, values in entry.items():
            for value in [values] if name == "dn" else values:
                if random.random() < 0.2:
                    lines += folded("# dn: cn=comment", random)
                if name == "dn":
                    starts.append(len(lines) + 1)
                lines += folded(written(name, value, random), random)
        lines += [""] * random.randint(1, 3)
    endings = random.choice([["\n"], ["\r"], ["\n", "\r\n"]])
    text = "".join(line + random.choice(endings) for line in lines)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ldif_lines, "_BLOCK_CHARACTERS", random.choice([1, 7, 1000]))
        reader = reader_of(random.choice([text, text.rstrip("\r\n")]))
        assert records(reader) == entries
        assert numbers(reader) == starts
