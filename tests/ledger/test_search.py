from ledger.queries.search import search
from tests.ledger.support import cells, ledger, load


def test_a_record_is_found_by_any_of_its_names(db, home, reviewer):
    people = "id,given_name,surname,mail,maiden_name E1,Zoë,Müller,zm@example.com,Ash E2,Ashley,Birch,, E3,Cy,Gone,,"
    load("identity", people)
    load("identity", people.removesuffix(" E3,Cy,Gone,,"), force=True)
    load("account", 'id,login,identity\n"CN=Müller\\, Zoë,DC=x",zmuller,E1\n')
    load("group", "id,name g,Cash%")
    load("permission", "id,name p,Ash")

    def found(text):
        return cells(search(ledger(), text), "name")

    account = "CN=Müller\\, Zoë,DC=x"
    assert found("MULLER, zoe") == ["E1", account]
    assert (found("zm@"), found("e2"), found("zmuller")) == (["E1"], ["E2"], [account])
    assert found("cn=müller\\2C zoë, dc=X") == [account]
    assert found("ash") == ["E1", "p", "E2", "g"]
    assert (found("%"), found("gone"), found(" "), found("'")) == (["g"], ["E3?"], [], [])
    [match] = reviewer.get("/api/ledger/search/", {"search": "zmuller"}).json()["results"]
    assert (match["record"]["name"], match["belongs_to"]["name"]) == ("zmuller", "Zoë Müller")
