import threading
import time
from wsgiref.simple_server import make_server

import pytest
from django.core.wsgi import get_wsgi_application
from playwright.sync_api import expect

from tests.browser.conftest import browser, page  # noqa: F401
from tests.collectorweb.forms import host
from tests.collectorweb.forms.declared import UPDATE

ADD, COPY = UPDATE["actions"]


@pytest.fixture
def editor(page, settings):  # noqa: F811
    settings.ROOT_URLCONF = host.__name__
    settings.ALLOWED_HOSTS = ["127.0.0.1"]
    settings.MIDDLEWARE = [name for name in settings.MIDDLEWARE if "Sight" not in name]  # This site has no database.
    host.draft.clear()
    host.draft.update(UPDATE)
    with make_server("127.0.0.1", 0, get_wsgi_application()) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/page/")
        yield page
        page.close()
        server.shutdown()


def expect_saved(**changes):
    deadline = time.monotonic() + 10
    while host.draft != UPDATE | changes and time.monotonic() < deadline:
        time.sleep(0.02)
    assert host.draft == UPDATE | changes


def test_a_list_is_edited_and_saved_as_it_changes(editor):
    editor.get_by_role("tab", name="Actions").click()
    items = editor.get_by_role("listbox", name="Actions").get_by_role("option")
    expect(items).to_have_text(
        ["Add an attribute mail · {dataset.login}@example.org", "Copy groups · roles · ^CN=(.*?),"]
    )

    editor.get_by_role("button", name="Add", exact=True).press("ArrowDown")
    editor.keyboard.press("ArrowDown")
    editor.keyboard.press("Enter")
    expect(editor.get_by_role("tab", name="Actions has an error")).to_be_visible()
    expect(items.last).to_have_accessible_name("Copy has an error")
    expect(editor.get_by_role("combobox", name="From")).to_be_focused()
    editor.keyboard.type("cn")
    expect(editor.get_by_role("img", name="has an error")).to_have_count(0)

    editor.get_by_role("group", name="Rules").get_by_role("button", name="Add").click()
    editor.keyboard.type("a+")
    new = {"action": "copy", "from": "cn", "rules": [{"pattern": "a+"}]}
    expect_saved(actions=[ADD, COPY, new])

    items.last.press("Alt+ArrowUp")
    editor.keyboard.press("Alt+ArrowUp")
    expect_saved(actions=[new, ADD, COPY])
    pattern = editor.get_by_role("textbox", name="Pattern")
    expect(pattern).to_have_attribute("data-path", '["actions",0,"rules",0,"pattern"]')

    editor.keyboard.press("ArrowDown")
    editor.keyboard.press("Delete")
    expect_saved(actions=[new, COPY])
    expect(items.last).to_be_focused()
    editor.get_by_role("button", name="Undo delete").click()
    expect_saved(actions=[new, ADD, COPY])
    editor.get_by_role("button", name="Down").click()
    expect_saved(actions=[new, COPY, ADD])


def test_values_pairs_and_sub_items_are_edited(editor):
    editor.get_by_role("tab", name="General").press("End")
    editor.keyboard.press("ArrowLeft")
    keys = editor.get_by_role("group", name="Keys")
    keys.get_by_role("button", name="Add").click()
    editor.get_by_label("Keys 2").fill("site")
    keys.get_by_role("button", name="Up").last.click()
    expect(editor.get_by_label("Keys 1")).to_have_value("site")
    editor.get_by_label("Variables name 1").fill("town")
    expect(editor.get_by_label("Variables value 1")).to_have_attribute("data-path", '["variables","town"]')
    editor.get_by_role("checkbox", name="Window").check()
    editor.get_by_label("Start").fill("hired")
    editor.get_by_role("combobox", name="Fallback").select_option("Copy")
    expect_saved(
        keys=["site", "id"], variables={"town": "Paris"}, window={"start": "hired"}, fallback={"action": "copy"}
    )


def test_a_script_can_open_a_setting_and_preview_it(editor):
    editor.locator(".settings-form").evaluate("""(form) => {
        form.addEventListener("setting:preview", ({detail}) => {
            detail.output.textContent = `${detail.kind} ${detail.path} ${detail.value} ${detail.test}`;
        });
        form.dispatchEvent(new CustomEvent("settings:open", {detail: {path: ["actions", 1, "rules", 0, "pattern"]}}));
    }""")
    expect(editor.get_by_role("textbox", name="Pattern")).to_be_focused()
    editor.get_by_role("textbox", name="Test value").fill("CN=a,")
    expect(editor.get_by_text("regex actions,1,rules,0,pattern ^CN=(.*?), CN=a,")).to_be_visible()


def test_a_refused_page_opens_on_its_error_and_keeps_its_secrets(editor):
    first, second = {"host": "a", "password": "hush-a"}, {"host": "b", "password": "hush-b"}
    editor.get_by_role("tablist").wait_for()
    host.draft.clear()
    host.draft.update(password="env:OLD", servers=[first, second])
    editor.goto(editor.url.replace("/page/", "/directory/"))
    editor.get_by_label("Clear it").first.check()
    editor.get_by_role("textbox", name="Host").fill("")
    editor.get_by_role("button", name="Down").click()
    editor.get_by_role("button", name="Save").click()

    expect(editor.get_by_role("textbox", name="Host")).to_be_focused()
    assert "hush" not in editor.content()
    editor.keyboard.type("c")
    editor.keyboard.press("Enter")
    expect(editor.get_by_text("Saved")).to_be_visible()
    assert host.draft == {"servers": [second, first | {"host": "c"}]}
