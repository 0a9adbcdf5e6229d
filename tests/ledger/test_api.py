from tests.security.world import MARK, key


def test_the_ledger_is_listed_searched_and_followed(api, world):
    reviewer = api("reviewer")

    def ask(path, **query):
        return reviewer.get(f"/api/ledger/{path}/", query).json()

    [silo] = ask("silos")["results"]
    assert (silo["silo"], silo["line"], silo["counts"]["account"]) == (MARK, "hr", 13)
    assert [row["id"] for row in ask("records", concept="account", search=key(13))["results"]] == [key(13)]
    assert len(ask("records", concept="membership", offset=10)["results"]) == 3
    assert ask("records", concept="account", as_of="2020-01-01")["code"] == "nothing_known"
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
