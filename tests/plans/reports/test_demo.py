from unittest.mock import patch

from ledger import demo as ledger_demo
from plans import demo
from plans.models import Plan
from tests.pages import words


def test_the_demo_has_a_plan_that_says_what_it_is_and_cannot_be_approved(signed_in):
    ledger_demo.load()
    with patch("socket.getaddrinfo", side_effect=AssertionError("The demo contacts no host.")):
        demo.load()
        plan, admin = Plan.objects.get(line="demo-leavers"), signed_in("admin")
        text = words(admin.get(plan.get_absolute_url()))
        admin.post(f"{plan.get_absolute_url()}approve/", {"version": plan.version})
    assert "Disable 2 accounts" in text
    assert "Remove 1 member from Treasury team Quillfeather, Tobias" in text
    assert "There is no server behind it" in text
    assert "You cannot approve it." in text
    assert Plan.objects.get(line="demo-leavers").state == "waiting"
