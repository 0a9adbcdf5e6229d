from tests.ledger.support import load
from tests.pages import words


def test_reviews_stay_out_of_the_way_until_the_ledger_has_data(signed_in):
    admin = signed_in("admin")
    assert "eviews" not in words(admin.get("/"))
    load("group", "id staff")
    assert 'href="/reviews/"' in admin.get("/").text
