import re
from pathlib import Path

from django.conf import settings
from rest_framework.test import APIClient

from lines.models import Line

CHECKOUT = Path(__file__).parents[3]
TABLE = re.findall(r"^\| (`.*`) \| (\d{3}) \|", (CHECKOUT / "docs/api.md").read_text(), re.M)
DOCUMENTED = {code: int(status) for codes, status in TABLE for code in re.findall(r"`(\w+)`", codes)}


def test_each_refusal_has_the_code_and_status_that_the_manual_gives(api):
    Line.objects.bulk_create([Line(id="old", archived=True), Line(id="new")])
    editor, viewer = api("editor"), api("viewer")
    answers = {
        "invalid": editor.get("/api/lines/?limit=0"),
        "parse_error": editor.post("/api/validate/", "{", content_type="application/json"),
        "not_authenticated": APIClient().get("/api/me/"),
        "token_unknown": APIClient().get("/api/me/", headers={"Authorization": "Bearer cw_0"}),
        "permission_denied": viewer.post("/api/lines/new/runs/", {}),
        "token_read_only": api("editor", read_only=True).post("/api/lines/new/runs/", {}),
        "not_found": viewer.get("/api/lines/none/"),
        "unknown_address": viewer.get("/api/lines"),
        "method_not_allowed": editor.delete("/api/me/"),
        "line_archived": editor.post("/api/lines/old/runs/", {}),
        "line_not_published": editor.post("/api/lines/new/runs/", {}),
        "unsupported_media_type": editor.post("/api/validate/", "x", content_type="text/plain"),
    }
    found = {code: (answer.json()["code"], answer.status_code) for code, answer in answers.items()}
    assert found == {code: (code, DOCUMENTED[code]) for code in answers}


def test_the_manual_lists_every_code_that_the_source_names():
    files = (file for app in ["collectorweb", *settings.PRODUCT_APPS] for file in (CHECKOUT / app).rglob("*.py"))
    source = "".join(file.read_text() for file in files)
    named = re.findall(r'(?:Refused|Failed|Denied)\(.*, "([a-z_]+)"\)|^    code = "([a-z_]+)"$', source, re.M)
    codes = {one or other for one, other in named}
    assert "token_revoked" in codes
    assert codes <= set(DOCUMENTED)


def test_the_roles_of_an_admin_and_a_viewer(api):
    assert api("admin").get("/api/me/").json()["roles"] == ["admin", "editor", "reviewer"]
    assert api("viewer").get("/api/me/").json()["roles"] == ["viewer"]
