from tests.security.world import MARK, SECRET


def test_connections_come_without_secrets_and_an_editor_sees_only_those_granted(api, world):
    locked = api("admin").get("/api/connections/locked/")
    assert (locked.json()["has_secrets"], list(locked.json()["settings"])) == (True, ["url"])
    assert SECRET not in locked.text
    editor = api("editor")
    world.connection.editors.add(editor.user)
    assert editor.get("/api/connections/").json()["results"] == [
        {"identifier": "Staff", "name": MARK, "connector": "HR", "package": "sql", "deactivated": None}
    ]
