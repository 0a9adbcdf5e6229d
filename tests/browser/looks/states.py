"""What no address alone shows: other data in a page, dialogs, faults in forms, and errors.

Each function leads an admin's browser there, and waits for a sign that it has arrived.
"""

from functools import partial

from playwright.sync_api import expect

from connections.packages import PACKAGES
from tests.browser.editing import Editor

STATES = {}
ORDERS = "/lines/purchase-orders/"


def state(function):
    STATES[function.__name__] = function
    return function


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name).first.click()


def sees(page, text):
    expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()


def _opened(place, page, addresses):
    assert page.goto(addresses.get(place, place)).ok


def _sent_empty(url, page, addresses):
    page.goto(url)
    page.locator("main form[method=post]:has(input[type=text])").first.evaluate(
        """form => {
            form.noValidate = true;
            form.querySelectorAll("input[type=text]").forEach((field) => (field.value = ""));
            form.requestSubmit();
        }"""
    )
    expect(page.locator(".invalid-feedback:visible, .alert-danger:visible").first).to_be_visible()


for _place in (
    *("first run", "held run", "failed run", "queued run", "cut-short run", "large report", "many records"),
    *(f"/connections/new/{package}/" for package in PACKAGES),
    *("/ledger/records/identity/", "/ledger/search/?q=nobody-has-this", "/lines/demo-hr/"),
):
    STATES[_place.replace(" ", "_")] = partial(_opened, _place)
for _url in ("/users/new/", "/connections/new/sql/", "/destinations/new/", "/lines/hr/schedules/new/", "/new-line/"):
    STATES[f"{_url}sent_empty"] = partial(_sent_empty, _url)


@state
def not_found(page, addresses):
    assert page.goto("/nowhere/").status == 404


@state
def only_a_form(page, addresses):
    assert page.goto("/lines/hr/run/").status == 405


@state
def wrong_password(page, addresses):
    page.context.clear_cookies()
    page.goto("/sign-in/")
    page.get_by_label("Username").fill("nobody")
    page.get_by_label("Password").fill("wrong")
    press(page, "Sign in")
    expect(page.locator("main .alert")).to_be_visible()


@state
def sign_in_has_ended(page, addresses):
    page.goto("/tokens/")
    page.get_by_label("Name").fill("nightly")
    page.context.clear_cookies(name="sessionid")
    page.keyboard.press("Enter")
    sees(page, "What you typed is kept")


@state
def new_token(page, addresses):
    page.goto("/tokens/")
    page.get_by_label("Name").fill("nightly")
    page.keyboard.press("Enter")
    expect(page.get_by_role("cell", name="nightly").first).to_be_visible()


@state
def server_trouble(page, addresses):
    page.goto("/lines/")
    page.dispatch_event("body", "htmx:sendError")
    sees(page, "The server does not answer")


@state
def connection_tested(page, addresses):
    page.goto(addresses["connections/<pk>/"])
    press(page, "Test connection")
    sees(page, "It can be read")


@state
def connection_choices(page, addresses):
    page.goto(addresses["connections/<pk>/edit/"])
    page.get_by_role("tab", name="Tables").click()
    page.locator(".choose:visible").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("people")


@state
def change_would_stop_a_line(page, addresses):
    page.goto("/connections/")
    follow(page, "Sales database")
    follow(page, "Edit")
    page.get_by_label("Lines may").select_option(label="Only write (export deactivated)")
    press(page, "Save")
    sees(page, "This change would stop")


@state
def ledger_leaver(page, addresses):
    page.goto("/ledger/checks/")
    follow(page, "tobias.quillfeather")
    sees(page, "Approve payments")


@state
def ledger_holders(page, addresses):
    ledger_leaver(page, addresses)
    follow(page, "Approve payments")
    expect(page.get_by_role("heading", name="Approve payments")).to_be_visible()


@state
def ledger_history(page, addresses):
    ledger_leaver(page, addresses)
    follow(page, "History")
    page.wait_for_url("**/history/**")


def _ask_the_ledger(page, sql):
    page.goto("/ledger/query/")
    page.locator(".ace_editor").evaluate("(holder, sql) => ace.edit(holder).setValue(sql, 1)", sql)
    press(page, "Run")


@state
def ledger_answer(page, addresses):
    _ask_the_ledger(page, "-- Everybody\nSELECT *, upper('x') FROM accounts WHERE 1 = 1 LIMIT 5")
    expect(page.locator("tbody tr")).to_have_count(5)


@state
def ledger_wrong_query(page, addresses):
    _ask_the_ledger(page, "SELECT nothing_like_it FROM accounts")
    expect(page.locator("main .alert")).to_contain_text("nothing_like_it")


@state
def api_operation_tried(page, addresses):
    page.goto("/api/")
    page.locator(".opblock-tag[data-tag=runs] button").last.click()
    page.locator(".opblock-get", has=page.locator('[data-path="/api/runs/"]')).locator("button").first.click()
    press(page, "Try it out")
    page.get_by_placeholder("line", exact=True).fill("demo-roles")
    page.get_by_placeholder("limit").fill("1")
    press(page, "Execute")
    sees(page, "Response body")


def _editor(page, line=ORDERS):
    page.goto(f"{line}edit/")
    return Editor(page).showing("line")


@state
def editor_component(page, addresses):
    _editor(page, "/lines/hr/").select("silo")
    expect(page.get_by_role("complementary", name="Rows").get_by_role("cell").first).to_be_visible()


@state
def editor_list(page, addresses):
    _editor(page).press("List")
    expect(page.locator("#list-view")).to_be_visible()


@state
def editor_script(page, addresses):
    _editor(page, "/lines/hr/").press("Script")
    expect(page.locator(".ace_keyword").first).to_be_visible()


@state
def editor_at_a_breakpoint(page, addresses):
    editor = _editor(page, "/lines/hr/")
    editor.select("silo")
    editor.press("Breakpoint")
    editor.press("Debug to the breakpoint")
    expect(editor.box("silo")).to_have_attribute("data-path", "step")


@state
def editor_publishing(page, addresses):
    editor = _editor(page)
    editor.field("Name").fill("Orders")
    editor.press("Publish")
    expect(page.get_by_role("dialog")).to_contain_text("Orders")


@state
def editor_clash(page, addresses):
    editor = _editor(page, "/lines/demo-roles/")
    with page.context.new_page() as second:
        other = _editor(second, "/lines/demo-roles/")
        with second.expect_response("**/save/"):
            other.field("Name").fill("Theirs")
    editor.field("Name").fill("Mine")
    expect(page.get_by_role("dialog")).to_contain_text("Theirs")


@state
def editor_problems(page, addresses):
    page.goto("/new-line/")
    page.get_by_label("Name").fill("Unfinished")
    press(page, "Create and edit")
    editor = Editor(page).showing("line")
    editor.add("CSV file", "csv")
    expect(editor.form.locator(".setting-error:visible").first).to_be_visible()
    page.get_by_role("tab", name="Problems").click()
    expect(page.locator("#problems-pane .editor-problem").first).to_be_visible()


for _place in (
    *("/findings/list/?state=all&view=each", "/findings/list/?check=gone", "/findings/checks/dormant/edit/"),
    "/ledger/records/permission/holders/?silo=applications&id=pay-approve",
):
    STATES[_place] = partial(lambda url, page, addresses: page.goto(url), _place)


def _first_finding(query, page, addresses):
    page.goto(f"/findings/list/?view=each&{query}")
    page.locator(".finding-sentence > a").first.click()
    sees(page, "Why it matters")


for _query in ("state=fixed", "state=reopened", "state=being_fixed", "check=separation-of-duties"):
    STATES[f"finding_with_{_query}"] = partial(_first_finding, _query)


@state
def findings_check_with_rows(page, addresses):
    page.goto("/findings/checks/marked/edit/")
    page.get_by_role("tab", name="Query").click()
    sees(page, "Trying stores nothing")


@state
def findings_rules_upload(page, addresses):
    page.goto("/findings/rules/")
    file = {"name": "rules.csv", "mimeType": "text/csv", "buffer": b"rule,first,second\nPay,Finance,Nothing\n"}
    page.get_by_label("CSV or Excel file").set_input_files(file)
    press(page, "Upload")
    sees(page, "Nothing is saved yet")


@state
def review_with_an_exception(page, addresses):
    page.goto("/review/")
    follow(page, "Quarterly access review (demo)")
    press(page, "Keep all")
    page.get_by_text("make an exception").first.click()
    page.locator(".review-row").first.get_by_role("button", name="Revoke").click()
    sees(page, "answered one by one")


@state
def review_passing_on(page, addresses):
    page.goto("/review/")
    follow(page, "Quarterly access review (demo)")
    page.get_by_role("link", name="Pass on").last.click()
    page.get_by_label("Their name").fill("Kestrel")
    press(page, "Search")
    sees(page, "Choose one")


@state
def review_preview(page, addresses):
    page.goto("/reviews/campaigns/demo/next/")
    press(page, "Preview it on today’s access")
    sees(page, "Who is asked how much")
