import pytest


@pytest.fixture
def eve(transactional_db, signed_in):
    """An editor's client. Nothing is granted to her."""
    return signed_in("editor", name="eve")


@pytest.fixture
def own(home):
    """The upload folder of the line "line", with one record in in.csv."""
    folder = home / "uploads" / "line"
    folder.mkdir(parents=True)
    (folder / "in.csv").write_text("id\n1\n")
    return folder
