"""A campaign from its set-up to a revocation that a load has proved, with a manager on a phone."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE
from tests.browser.looks.inspection import PHONE, faults_of
from tests.browser.test_closing_the_loop import look_until
from tests.notifications.conftest import mailbox  # noqa: F401
from tests.operations.processes import eventually

_FIRM = "from tests.reviews.firm import Firm; from findings.evaluation import evaluate; firm = Firm(); "


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport=PHONE, has_touch=True) as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()


def add_the_mail_server(site, page, port):
    page.goto(f"{site.url}/destinations/new/?kind=mail")
    for name, value in {"name": "post", "recipients": "iam@example.org", "sender": "iam@example.org"}.items():
        page.locator(f"[name={name}]").fill(value)
    page.get_by_label("Mail server").fill("127.0.0.1")
    page.get_by_label("Encryption").select_option("none")
    page.locator("[name=port]").fill(str(port))
    page.get_by_role("button", name="Save").click()


def set_up_and_start(page):
    page.get_by_role("link", name="Reviews", exact=True).click()
    late_scripts = []
    page.route("**/campaign-steps*.js", lambda route: late_scripts.append(route), times=1)
    page.get_by_role("link", name="New campaign").click()
    page.get_by_label("Name", exact=True).fill("Access in Payroll")
    while not late_scripts:
        page.wait_for_timeout(50)
    late_scripts[0].continue_()
    page.get_by_role("button", name="Next").click()
    organisations = page.get_by_role("group", name="Organisations")
    organisations.get_by_role("button", name="Add").click()
    organisations.get_by_role("combobox").fill("Payroll")
    page.get_by_role("button", name="Save and preview").click()
    expect(page.get_by_role("heading", name="32 items in 2 questions, for 1 reviewer")).to_be_visible()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="0 of 1 reviewer finished")).to_be_visible()


def answer_with_a_bad_connection(phone):
    card = phone.get_by_role("article", name="Ann is in the group Admins")
    revoke = card.get_by_role("button", name="Revoke")
    expect(card).to_contain_text("Revoking also takes away “Approve payments”.")
    phone.context.set_offline(True)
    revoke.tap()
    expect(card).to_contain_text("Not saved.")
    expect(revoke).to_have_attribute("aria-pressed", "false")
    expect(phone.get_by_role("link", name="1 answer is not saved")).to_be_in_viewport()
    phone.context.set_offline(False)
    revoke.tap()
    expect(card).to_contain_text("Saved: revoke")
    expect(phone.get_by_text("not saved")).to_be_hidden()


def keep_the_rest_by_keyboard(phone):
    card = phone.get_by_role("article", name="All 6 people in Payroll")
    card.get_by_role("button", name="Keep all").focus()
    phone.keyboard.press("Enter")
    expect(card.get_by_role("button", name="Keep all", pressed=True)).to_be_focused()
    expect(phone.get_by_role("status")).to_have_text("Saved: keep. 2 of 2 answered.")
    card.get_by_text("make an exception").press("Enter")
    card.get_by_role("searchbox").fill("bob")
    phone.keyboard.press("Enter")
    expect(card.locator(".review-person")).to_have_count(1)
    card.get_by_role("group", name="Bob: Mail").get_by_role("button", name="Revoke").press("Space")
    expect(card).to_contain_text("Saved: keep all, with 1 answered one by one")


def test_a_manager_revokes_by_a_mailed_link_and_the_next_load_proves_it(site, page, phone, mailbox, tmp_path):  # noqa: F811
    site.manage("shell", "-c", _FIRM + "firm.load()")
    site.sign_in(page)
    add_the_mail_server(site, page, mailbox.port)
    set_up_and_start(page)
    round = f"{site.url}/reviews/campaigns/access-in-payroll/rounds/1/"

    [mail] = eventually(lambda: mailbox.messages)
    assert (mail["To"], mail["Subject"]) == ("mia@example.org", "Please review: Access in Payroll")
    path, token = re.search(r"(/review/open/)#(\S+)", mail.get_content()).groups()
    requests, errors = [], []
    phone.on("request", lambda request: requests.append(request.url + request.headers.get("referer", "")))
    phone.on("pageerror", lambda error: errors.append(error))
    phone.goto(f"{site.url}{path}#{token}", wait_until="commit")
    expect(phone.get_by_text("0 of 2 answered")).to_be_visible()
    answer_with_a_bad_connection(phone)
    keep_the_rest_by_keyboard(phone)
    assert faults_of(phone) == []
    phone.set_viewport_size(PHONE)
    phone.reload()
    expect(phone.get_by_role("heading", name="That was all. Thank you.")).to_be_visible()
    assert [request for request in [*requests, phone.url] if token in request] == errors == []

    page.goto(round)
    expect(page.get_by_role("heading", name="1 of 1 reviewer finished")).to_be_visible()
    page.get_by_role("button", name="Close the round").click()
    look_until(page, f"{round}revocations/", "Still there")
    expect(page.get_by_role("heading", name="0 of 3 proved gone")).to_be_visible()
    phone.reload()
    expect(phone.get_by_role("heading", name="This review has ended")).to_be_visible()

    site.manage("shell", "-c", _FIRM + "firm.membership.remove(['admins', 'ann']); firm.load('membership'); evaluate()")
    look_until(page, f"{round}revocations/", "2 of 3 proved gone")
    expect(page.get_by_role("row", name="Bob is in the group Mail")).to_contain_text("Still there")
    with page.expect_download() as download:
        page.get_by_role("button", name="Evidence pack").click()
    download.value.save_as(pack := tmp_path / "pack.zip")
    page.get_by_role("row", name="Ann is in the group Admins").get_by_role("link", name="Finding").click()
    expect(page.get_by_role("main")).to_contain_text("Fixed. The load of run")
    assert zipfile.ZipFile(io.BytesIO(pack.read_bytes())).namelist()
