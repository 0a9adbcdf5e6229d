import json

import pytest
from django.http import QueryDict
from django.utils.html import format_html

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Kind
from collectorweb.forms import DeclarationForm, FormProblem
from tests.collectorweb.forms.declared import UPDATE, Directory, Update
from tests.collectorweb.forms.submitting import page_of, submitted


def posted(data=UPDATE, **changes):
    return DeclarationForm(Update, data, submitted(DeclarationForm(Update, data), **changes))


def marked(form, mark="error"):
    nodes = page_of(form).xpath("//*[@data-mark=$mark]", mark=mark)
    return [node.get("data-node") or node.text.strip() for node in nodes]


def control(form, name):
    return page_of(form).get_element_by_id(f"settings-{name}")


def test_typed_values_become_plain_data_without_defaults():
    form = posted(separator=",", limit=" 7 ", ratio="2.50", strict=["false", "true"], script="a\r\nb")
    changed = {key: value for key, value in form.data.items() if UPDATE.get(key) != value}
    assert changed == {"limit": 7, "ratio": 2.5, "strict": True, "script": "a\nb"}
    assert "separator" not in form.data
    assert form.is_valid()
    assert form.instance.to_data() == form.data


def test_a_wrong_value_keeps_what_was_typed():
    form = posted(limit="1O0")
    assert form.problems == [FormProblem(("limit",), "This must be a whole number.")]
    assert control(form, "limit").get("value") == "1O0"
    assert control(form, "limit").get("aria-invalid") == "true"
    assert not form.is_valid()


def test_an_error_marks_and_opens_its_field_item_and_tab():
    form = posted(actions__1__copy__from="")
    assert marked(form) == [
        "settings",
        "Actions",
        "settings-actions",
        "settings-actions-1-copy:fields",
        "settings-actions-1-copy-from",
    ]
    assert not control(form, "actions-1-copy-from").xpath("ancestor::*[@hidden]")


def test_a_new_form_shows_errors_only_when_asked():
    assert marked(DeclarationForm(Update)) == []
    assert "settings-id" in marked(DeclarationForm(Update, check=True))


def test_a_warning_is_shown_and_leaves_the_form_valid():
    form = posted()
    form.add_problem(("variables", "site"), "<b>Odd</b>", warning=True)
    assert form.is_valid()
    assert marked(form, "warning")[-1] == "settings-variables-0-value"
    assert "&lt;b&gt;Odd" in str(form)


def test_a_problem_with_no_control_is_shown_at_the_nearest_one():
    form = posted()
    form.add_problem(("position", "x"), "Too far.")
    assert page_of(form).get_element_by_id("settings:problems").text_content() == "position, x: Too far."


def test_open_at_shows_and_focuses_a_setting():
    form = DeclarationForm(Update, UPDATE, open_at=("actions", 1, "rules", 0, "pattern"))
    [focused] = page_of(form).xpath("//*[@data-focus]")
    assert focused.get("data-node") == "settings-actions-1-copy-rules-0-pattern"
    assert not focused.xpath("ancestor::*[@hidden]")


def test_items_follow_the_posted_order_with_their_unshown_fields():
    form = posted(actions=["", "1", "n1", "0"], actions__n1="add", actions__n1__add__attribute="new")
    assert form.data["actions"] == [UPDATE["actions"][1], {"action": "add", "attribute": "new"}, UPDATE["actions"][0]]


def test_a_repeated_name_is_an_error_that_loses_no_row():
    form = posted(variables=["", "0", "n1"], variables__n1__name="site", variables__n1__value="Lyon")
    assert [problem.message for problem in form.problems] == [
        'The name "site" is there more than once. Rename or delete one.'
    ]
    assert control(form, "variables-n1-value").get("value") == "Lyon"


def test_what_does_not_fit_can_be_discarded():
    form = DeclarationForm(Update, draft := UPDATE | {"typo": 1, "keys": "a"})
    post = submitted(form).copy()
    for box in page_of(form).xpath("//label[@class='setting-discard']/input"):
        post.appendlist(box.get("name"), box.get("value", "on"))
    assert DeclarationForm(Update, draft, post).data == UPDATE | {"keys": []}


def test_a_locked_field_keeps_its_value():
    assert DeclarationForm(Update, UPDATE, QueryDict("settings-id=other"), locked=["id"]).data == UPDATE


def test_a_garbled_post_gives_a_form():
    post = QueryDict("settings-actions=0&settings-actions=0&settings-actions=<&settings-actions-0=x&settings-keys=9")
    form = DeclarationForm(Update, UPDATE, post)
    assert not form.is_valid()
    assert "Unknown item" in str(form)


def test_help_shows_code_spans_as_text():
    [code] = control(DeclarationForm(Update, UPDATE), "actions-0-add-value:help").xpath("code")
    assert code.text == "{dataset.<name>}"


def test_suggestions_are_offered_by_path_and_kind():
    offers = {(("actions", 1, "from"), Kind.ATTRIBUTE): ["cn"], (("connection",), Kind.CONNECTION): [("hr", "HR")]}
    form = DeclarationForm(Update, UPDATE | {"connection": "gone"}, suggest=lambda *key: offers.get(key))
    source = control(form, "actions-1-copy-from")
    assert page_of(form).get_element_by_id(source.get("list")).xpath("option/@value") == ["cn"]
    assert control(form, "connection").xpath("option/text()") == ["None", "gone (unknown)", "HR"]


def test_a_code_field_tells_its_kind_and_path():
    value = control(DeclarationForm(Update, UPDATE, previews=True), "actions-0-add-value")
    assert (value.get("data-kind"), json.loads(value.get("data-path"))) == ("macro", ["actions", 0, "value"])
    assert value.xpath("../../div[@class='setting-slot']/output")


def test_a_declaration_without_tabs_is_one_form():
    assert page_of(DeclarationForm(Directory)).xpath("//*[@role='tab']") == []


def test_a_page_can_add_a_tab():
    form = DeclarationForm(Update, UPDATE)
    form.add_to_tab("Base", format_html("<p>{} records</p>", 3))
    assert page_of(form).xpath("//*[@role='tab']")[-1].text.strip() == "Base"
    assert "<p>3 records</p>" in str(form)


def test_a_type_outside_the_closed_set_is_named():
    class Odd(Declaration):
        blob: bytes

    with pytest.raises(TypeError, match=r"Odd\.blob"):
        DeclarationForm(Odd)


def test_a_list_of_300_items_posts():
    data = UPDATE | {"actions": [{"action": "add", "attribute": f"a{number}"} for number in range(300)]}
    assert posted(data).data == data
