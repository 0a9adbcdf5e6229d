import pytest

from tests.connections.remote.support import connect, reading, store, writing
from tests.connections.support import chain, run

pytestmark = pytest.mark.usefixtures("installed")


@pytest.mark.parametrize("when_empty", ["remove", "header"])
def test_the_files_of_values_that_are_gone(remote, when_empty):
    def night(*teams, **settings):
        remote.put("in.csv", "id,team\n" + "".join(f"{number},{team}\n" for number, team in enumerate(teams)))
        done = run(chain(reading("in.csv"), writing("teams/*.csv", file_per="team", **settings)))
        assert [delivery.status for delivery in done.deliveries.all()] == ["delivered"]
        return done, {file.name: file.size for file in store(remote).find("teams/*")}

    connect(remote)
    remote.put("teams/not ours.csv", "x")
    night("a", "b", "c")
    second, files = night("a", "b")
    assert "for teams/c.csv, teams/not ours.csv, left from before" in second.notes[0]
    assert len(files) == 4
    _, files = night("a", when_empty=when_empty)
    emptied = {"teams/b.csv": 8, "teams/c.csv": 8} if when_empty == "header" else {}
    assert files == {"teams/a.csv": 12, "teams/not ours.csv": 1, **emptied}
