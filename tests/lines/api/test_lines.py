import pytest
import yaml

from lines.editor import sandbox as editor_sandbox
from lines.models import Line
from tests.security.world import publish

TEXT = """format: 1
id: hr
variables: {country: NO}
start: in
components:
  - {id: in, type: csv_source, path: hr.csv}
  - {id: diff, type: data_filter, unique: [id]}
transitions:
  - {from: in, to: diff}
"""
DOCUMENT = yaml.safe_load(TEXT.replace("NO", "'NO'"))
FILE = "/api/lines/hr/files/hr.csv"


@pytest.fixture
def editor(api):
    return api("editor")


def put_yaml(client, text, path="/api/lines/hr/document/"):
    return client.put(path, text, content_type="application/yaml")


def test_a_document_is_published_once_as_yaml_or_json_and_comes_back(editor):
    first = put_yaml(editor, TEXT).json()
    assert (first["number"], first["author"]) == (1, "editor")
    assert editor.put("/api/lines/hr/document/", DOCUMENT).json() == first
    assert put_yaml(editor, editor.get("/api/lines/hr/document/?format=yaml").text).json() == first

    assert editor.put("/api/lines/hr/draft/", DOCUMENT | {"name": "HR"}).json()["unpublished_changes"]
    assert editor.get("/api/lines/hr/document/").json() == DOCUMENT
    assert editor.post("/api/lines/hr/publish/").json()["number"] == 2
    assert editor.get("/api/lines/hr/document/").json()["name"] == "HR"
    assert editor.get("/api/lines/hr/document/?revision=1").json() == DOCUMENT
    assert [found["number"] for found in editor.get("/api/lines/hr/revisions/").json()["results"]] == [2, 1]
    assert [editor.get(f"/api/lines/?search={text}").json()["count"] for text in ("H", "x")] == [1, 0]


def test_an_invalid_document_is_refused_with_its_places_and_stores_nothing(editor):
    refusal = put_yaml(editor, TEXT.replace("unique: [id]", "unique: [id], rollin: no"))
    assert refusal.status_code == 400
    assert refusal.json()["problems"] == [
        {
            "message": 'There is no such setting. Did you mean "rolling"?',
            "component": "diff",
            "path": ["rollin"],
            "warning": False,
            "line_number": 7,
        }
    ]
    broken = put_yaml(editor, TEXT.replace("to: diff", "to: diff, condition: 1 +")).json()
    assert broken["detail"].startswith("Line 9, transitions #1, condition:")
    assert "Make them agree" in put_yaml(editor, TEXT, "/api/lines/other/document/").json()["detail"]
    assert not Line.objects.exists()


def test_validation_reads_the_headers_and_stores_nothing(editor):
    verdict = editor.post("/api/validate/", DOCUMENT).json()
    assert verdict["valid"]
    assert 'There is no file "hr.csv"' in verdict["problems"][0]["message"]
    assert not editor.post("/api/validate/", DOCUMENT | {"start": "diff"}).json()["valid"]
    assert not editor.post("/api/validate/", "a: [", content_type="application/yaml").json()["valid"]
    assert not Line.objects.exists()
    publish(DOCUMENT)
    editor.put(FILE, "ids\n1\n", content_type="text/csv")
    assert 'Did you mean "ids"?' in editor.post("/api/validate/", DOCUMENT).json()["problems"][0]["message"]


def test_a_check_that_does_not_end_is_stopped(editor, monkeypatch):
    monkeypatch.setattr(editor_sandbox, "TIME_LIMIT_SECONDS", 0.2)
    endless = DOCUMENT | {"scope": "{spin()}", "script": "function spin() { for (;;); }"}
    assert "time limit" in editor.put("/api/lines/hr/document/", endless).json()["detail"]


def test_an_archived_line_is_left_alone(editor):
    publish(DOCUMENT)
    Line.objects.update(archived=True)
    renamed = DOCUMENT | {"name": "HR"}
    answers = [editor.put(f"/api/lines/hr/{part}/", renamed) for part in ("document", "draft")]
    answers += [editor.post(f"/api/lines/hr/{part}/") for part in ("publish", "runs")]
    assert {(answer.status_code, "archived" in answer.json()["detail"]) for answer in answers} == {(409, True)}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("{", "not valid JSON"),
        (b"\xff", "not valid JSON"),
        ("[]", "must be a JSON object"),
        ('{"id": "hr", "id": "hr"}', '"id" is given twice'),
        ('{"name": "\\ud800"}', "U+D800"),
        ('{"a":' * 30 + "1" + "}" * 30, "limit of 20 levels"),
        ("[" * 100_000, "limit of 20 levels"),
        (" " * (6 << 20), "limit of 5 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_body_is_named(editor, body, words):
    refusal = editor.put("/api/lines/hr/document/", body, content_type="application/json")
    assert refusal.status_code == 400
    assert words in refusal.json()["detail"]


def test_a_file_comes_back_byte_for_byte(editor):
    publish(DOCUMENT)
    content = "id\r\né\r\n".encode("utf-16") * 2_000_000
    assert editor.put(FILE, content, content_type="application/octet-stream").json()["size"] == len(content)
    assert editor.get(FILE, headers={"Accept": "text/csv"}).getvalue() == content
    assert [file["name"] for file in editor.get("/api/lines/hr/files/").json()["results"]] == ["hr.csv"]
    assert [editor.delete(FILE).status_code, editor.get(FILE).status_code] == [204, 404]


def test_a_form_is_not_taken_for_a_file(editor):
    line = publish(DOCUMENT)
    refusal = editor.put(FILE, {"file": "id\n1\n"}, format="multipart")
    assert (refusal.status_code, line.uploads.exists()) == (415, False)
    assert "-T FILE" in refusal.json()["detail"]


def test_an_address_without_its_slash_is_not_redirected(editor):
    refusal = editor.post("/api/lines/hr/runs")
    assert refusal.status_code == 404
    assert "end with a slash" in refusal.json()["detail"]
