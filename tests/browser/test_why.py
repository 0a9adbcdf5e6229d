from playwright.sync_api import expect

LOAD = "from replays.explaining.demo import load; load()"


def test_a_reviewer_finds_out_why_people_are_missing(site, page):
    site.manage("shell", "--command", LOAD)
    site.sign_in(page)
    page.get_by_role("region", name="Held runs").get_by_role("link", name="Door badges").click()
    expect(page.get_by_text('40 of 43 were dropped by "only_staff", which revision 2 changed.')).to_be_visible()
    page.get_by_role("link", name="See these records").click()
    expect(page.get_by_role("row", name="ada.alder")).to_contain_text('Dropped by "only_staff"')

    page.get_by_role("link", name="ada.alder").click()
    page.get_by_role("link", name="Why?").click()
    expect(page.get_by_role("heading", name='It was dropped by "only_staff"')).to_be_visible()
    steps = page.locator(".passage")
    expect(steps).to_have_count(3)
    expect(steps.nth(1)).to_contain_text("Matched, at sites.csv, line 2")
    expect(steps.nth(2)).to_contain_text("dataset.contract == 'permanent' was false, with contract apprentice")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.get_by_label("login").fill("yann.alder")
    page.get_by_role("button", name="Explain").click()
    expect(page.get_by_role("heading", name="input never had it")).to_be_visible()
    page.get_by_role("link", name="See the deleted record in the report").click()
    page.get_by_role("link", name="See the new record").click()
    expect(page.get_by_role("heading", name="login yann.rowan")).to_be_visible()

    page.get_by_label("Find a record").fill("ines.alder")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("link", name="Why?").click()
    expect(page.locator(".passage.dropped")).to_contain_text("with contract agency")
