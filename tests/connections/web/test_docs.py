"""The settings in docs/web-apis.md read servers that answer as Microsoft Graph and Okta do."""

import re
from pathlib import Path

import pytest
import yaml

from tests.connections.support import access, read
from tests.web_servers import Reply

PAGE = (Path(__file__).parents[3] / "docs" / "web-apis.md").read_text("utf-8")
ENTRA, OKTA = re.findall(r"```yaml\n([^`]+)```", PAGE)


def graph(asked, records, link):
    if asked.method == "POST":
        assert asked.form["client_secret"] == "s3cret"
        return {"token_type": "Bearer", "expires_in": 3599, "access_token": "t0ken"}
    assert asked.headers["Authorization"] == "Bearer t0ken"
    return {"@odata.context": "x", "value": records} | ({"@odata.nextLink": link} if link else {})


def okta(asked, records, link):
    assert asked.headers["Authorization"] == "SSWS s3cret"
    return Reply(records, headers={"Link": '<self>; rel="self"', **({"link": f'<{link}>; rel="next"'} if link else {})})


@pytest.mark.parametrize(("settings", "answer"), [(ENTRA, graph), (OKTA, okta)], ids=["entra", "okta"])
def test_the_members_of_each_group_are_read(server, monkeypatch, settings, answer):
    def two_pages(asked):
        is_first = "after" not in asked.query
        return answer(asked, [{"id": "a" if is_first else "b"}], is_first and f"{server.url}{asked.path}?after=1")

    monkeypatch.setenv("API_SECRET", "s3cret")
    server.answer = two_pages
    local = yaml.safe_load(re.sub(r"https://[^/]+", server.url, settings))
    members = read(access("http", **local, ca_certificate=server.certificate, retries=0), "C_members")
    assert members == [{"groups_id": group, "id": member} for group in "ab" for member in "ab"]
