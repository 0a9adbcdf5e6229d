import pytest

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import LongSecret
from collectorweb.forms import DeclarationForm
from tests.collectorweb.forms.declared import Directory
from tests.collectorweb.forms.submitting import page_of, submitted

STORED = {
    "password": "hush-top",
    "servers": [{"host": "a", "password": "hush-a"}, {"host": "b", "password": "hush-b"}],
    "headers": {"Token": "hush-token"},
}


def posted(form=None, **changes):
    return DeclarationForm(Directory, STORED, submitted(form or DeclarationForm(Directory, STORED), **changes))


@pytest.mark.parametrize(
    "data", [STORED, {"password": ["hush"]}, {"servers": "hush"}, {"servers": [{"pasword": "hush"}, "hush"]}], ids=str
)
def test_a_secret_is_kept_and_never_drawn(data):
    form = DeclarationForm(Directory, data, check=True)
    assert "hush" not in str(form) + form.marks()
    assert DeclarationForm(Directory, data, submitted(form)).data == data


def test_the_form_says_whether_one_is_stored():
    assert "A value is stored." in str(DeclarationForm(Directory, {"password": "hush"}))
    assert "A value is stored." not in str(DeclarationForm(Directory))


def test_a_typed_secret_replaces_the_stored_one():
    assert posted(password=" new ").data["password"] == " new "


def test_a_failed_form_keeps_typed_secrets_and_does_not_show_them():
    first = posted(password="hush-new", servers__1__password="hush-b2", port="x")
    second = posted(first, port="y", servers=["", "1", "0"])
    for form in (first, second):
        form.add_problem((), "The server refused hush-new and hush-a.")
        assert "hush-" not in str(form)
        assert "What you typed is kept" in str(form)
    saved = posted(second, port="1").data
    assert (saved["password"], saved["servers"][0]) == ("hush-new", {"host": "b", "password": "hush-b2"})
    assert posted(second, port="1", password="other").data["password"] == "other"
    assert "password" not in posted(second, port="1", **{"password:clear": "on"}).data


def test_a_kept_secret_that_has_expired_is_asked_for_and_marks_its_item():
    form = posted(posted(servers__1__password="hush-new", port="x"), port="1", **{"servers__1__password:kept": "old"})
    assert not form.is_valid()
    assert "Type it again" in str(form)
    [item] = page_of(form).xpath("//*[@role='group'][@data-mark='error']")
    assert item.get("data-step") == "1"


def test_clearing_outlasts_a_failed_validation():
    failed = posted(port="x", **{"password:clear": "on"})
    assert "password" not in posted(failed, port="1").data


def test_secrets_move_with_their_items_through_a_failed_validation():
    failed = posted(port="x", servers=["", "1", "0"])
    assert posted(failed, port="1").data["servers"] == STORED["servers"][::-1]


def test_a_renamed_pair_keeps_its_secret():
    assert posted(headers__0__name="Key").data["headers"] == {"Key": "hush-token"}


def test_an_environment_variable_is_shown():
    assert "<code>LDAP_PASSWORD</code>" in str(posted(password="env:LDAP_PASSWORD"))
    assert "not a name" not in str(posted(password="env:not a name"))


def test_a_key_keeps_its_lines_and_is_not_drawn():
    class Keyed(Declaration):
        key: LongSecret = ""

    first = DeclarationForm(Keyed, {"key": "hush\nold"})
    typed = DeclarationForm(Keyed, {}, submitted(first, key="hush\nnew"))
    assert typed.data["key"].splitlines() == ["hush", "new"]
    for form in (first, typed):
        assert "hush" not in str(form)
        assert page_of(form).xpath("//textarea[@data-kind='secret']")
