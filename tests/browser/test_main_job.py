"""The main job as a person does it: a line file, two nights, a real worker, and the report."""

import re

from playwright.sync_api import expect

LINE = """\
format: 1
id: people
name: People
start: hr
components:
  - {id: hr, type: csv_source, path: hr.csv}
  - {id: diff, type: data_filter, unique: [id]}
transitions:
  - {from: hr, to: diff}
"""
SLOW_LINE = """\
format: 1
id: endless
script: |
  let n = 0;
  function next() { if (!n++) print("Counting"); dataset.n = n; for (let i = 0; i < 200; i++); return true; }
start: count
components:
  - {id: count, type: script_source, on_read: next, attributes: [{name: n}]}
"""
MONDAY = "id,name,title\n1,Ada,Analyst\n2,Bob,Buyer\n3,Cy,Clerk\n"
TUESDAY = "id,name,title\n1,Ada,Analyst\n2,Bob,Manager\n4,Di,Driver\n"


def choose(field, name, text):
    field.set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def import_line(page, text):
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Lines").click()
    page.get_by_role("link", name="Import").click()
    choose(page.get_by_label("Line file"), "line.yaml", text)
    page.get_by_role("button", name="Import and publish").click()


def run_night(page, name, text, status="Succeeded"):
    choose(page.get_by_label("Files to upload"), name, text)
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text(f"Uploaded {name} as hr.csv.")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#run-status")).to_have_text(status)


def open_tab(page, name):
    page.get_by_role("navigation", name="Report").get_by_role("link", name=name).click()
    return page.get_by_role("table")


def test_two_nights_give_a_report(site, page):
    site.sign_in(page)
    import_line(page, LINE.replace("unique", "uniq"))
    expect(page.get_by_role("alert")).to_contain_text('Line 7, component "diff", uniq: There is no such setting.')
    import_line(page, LINE)
    expect(page.get_by_text('There is no file "hr.csv"')).to_be_visible()

    run_night(page, "monday.csv", MONDAY)
    expect(page.get_by_role("link", name="3 new")).to_be_visible()
    page.get_by_role("link", name="Go to the line").click()
    run_night(page, "broken.csv", MONDAY + "5,Ed,Editor,surplus\n", "Failed")
    expect(page.get_by_role("alert")).to_contain_text("hr.csv, line 5: 4 cells, but the header has 3.")
    page.get_by_role("link", name="Go to the line").click()
    run_night(page, "tuesday.csv", TUESDAY)
    expect(page.get_by_role("row", name="diff Data filter 3")).to_be_visible()

    page.get_by_role("link", name="Change report").click()
    expect(open_tab(page, "New")).to_contain_text("Driver")
    changed = open_tab(page, "Changed")
    expect(changed.locator("del")).to_have_text("Buyer")
    expect(changed.locator("ins")).to_have_text("Manager")
    expect(open_tab(page, "Deleted")).to_contain_text("Clerk")


def test_a_run_shows_its_progress_and_can_be_cancelled(site, page):
    site.sign_in(page)
    import_line(page, SLOW_LINE)
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#run-status")).to_have_text("Running")
    expect(page.get_by_text(re.compile(r"[1-9][\d,]* records read in"))).to_be_visible()
    expect(page.get_by_role("region", name="Log")).to_contain_text("Counting")
    page.get_by_role("button", name="Cancel the run").click()
    expect(page.get_by_text("The run was cancelled. Nothing of it counts")).to_be_visible()
