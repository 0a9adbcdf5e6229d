from tests.security.world import MARK, SECRET, key


def test_the_ledger_is_listed_searched_and_followed(api, world):
    reviewer = api("reviewer")

    def ask(path, **query):
        return reviewer.get(f"/api/ledger/{path}/", query).json()

    [silo] = ask("silos")["results"]
    assert (silo["silo"], silo["line"], silo["counts"]["account"]) == (MARK, "hr", 13)
    assert [row["id"] for row in ask("records", concept="account", search=key(13))["results"]] == [key(13)]
    assert len(ask("records", concept="membership", offset=10)["results"]) == 3
    assert ask("records", concept="account", as_of="2020-01-01")["count"] == 0
    assert "The fields are" in ask("records", concept="account", sort="colour")["detail"]

    newcomer = {"silo": MARK, "id": key(13)}
    assert ask("record", concept="account", **newcomer)["identity"]["found"]
    [holder] = ask("holders", concept="group", silo=MARK, id=f"{key(13)}s")["results"]
    assert (holder["account"]["id"], holder["since"]["run"]) == (key(13), world.run.pk)
    assert [row["holds"]["concept"] for row in ask("access", concept="identity", **newcomer)["results"]] == [
        "permission",
        "group",
    ]
    assert ask("history", concept="account", silo=MARK, id=key(0))["results"][0]["change"] == "removed"
    assert "has no account" in ask("record", concept="account", silo=MARK, id=key(0))["detail"]
    counts = {check["name"]: check["count"] for check in ask("checks")["results"]}
    assert ask("findings", check="references")["count"] == counts["references"] > 0


def test_connections_come_without_secrets_and_an_editor_sees_only_those_granted(api, world):
    locked = api("admin").get("/api/connections/locked/")
    assert (locked.json()["has_secrets"], list(locked.json()["settings"])) == (True, ["url"])
    assert SECRET not in locked.text
    editor = api("editor")
    world.connection.editors.add(editor.user)
    assert editor.get("/api/connections/").json()["results"] == [
        {"identifier": "Staff", "name": MARK, "connector": "HR", "package": "sql", "deactivated": None}
    ]
