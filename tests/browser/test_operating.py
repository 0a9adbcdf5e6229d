"""An admin publishes and runs a line from the API's page, schedules it, and adds a reviewer."""

from urllib.parse import urljoin

from playwright.sync_api import expect


def try_out(page, name, **parameters):
    """Sends the example that the page offers, and gives the answer."""
    operation = page.locator(f".opblock[id$='-{name}']")
    paths = page.request.get(urljoin(page.url, "/api/schema/?format=json")).json()["paths"].values()
    [[tag]] = (each["tags"] for path in paths for each in path.values() if each["operationId"] == name)
    if not operation.count():
        page.locator(f".opblock-tag[data-tag='{tag}'] button").last.click()
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    for parameter, value in parameters.items():
        operation.get_by_placeholder(parameter).fill(value)
    operation.get_by_role("button", name="Execute").click()
    return operation.locator(".live-responses-table")


def test_from_the_api_to_a_schedule_and_a_new_user(site, page):
    site.sign_in(page)
    page.goto(f"{site.url}/tokens/")
    page.get_by_label("Name").fill("Nightly upload")
    page.get_by_role("button", name="Make a token").click()
    bearer = {"Authorization": f"Bearer {page.get_by_label('Your new token').input_value()}"}

    page.get_by_role("link", name="Browse the API").click()
    expect(try_out(page, "publish_document", line_id="staff")).to_contain_text('"number": 1')
    assert page.request.put(f"{site.url}/api/lines/staff/files/hr.csv", data=b"id\n1\n", headers=bearer).ok
    expect(try_out(page, "start_run", line_id="staff")).to_contain_text('"dry_run": true')

    page.goto(f"{site.url}/lines/staff/schedules/")
    page.get_by_role("link", name="Add a schedule").click()
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    page.get_by_role("textbox", name="Times").fill("15 6 1 1 *")
    expect(page.locator("#next-times")).to_contain_text("-01-01 06:15 JST")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("The schedule is saved.").wait_for()
    page.goto(f"{site.url}/status/")
    expect(page.get_by_role("row", name="Asia/Tokyo")).to_contain_text("-12-31 21:15")

    page.goto(f"{site.url}/tokens/")
    page.get_by_role("button", name="Revoke Nightly upload").click()
    expect(page.get_by_role("button", name="Revoke Nightly upload")).to_have_count(0)
    assert page.request.get(f"{site.url}/api/me/", headers=bearer).status == 401

    page.goto(f"{site.url}/users/new/")
    page.get_by_label("Username").fill("rita")
    for box in page.get_by_label("Password").all():
        box.fill("a long made-up phrase")
    page.get_by_label("Reviewer:").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="rita")).to_contain_text("reviewer")
    page.context.clear_cookies()
    site.sign_in(page, "rita", "a long made-up phrase")
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    assert page.request.get(f"{site.url}/users/").status == 403
