"""The steps of docs/tutorial.md, for its test and for its pictures."""

from pathlib import Path

from playwright.sync_api import expect

FILES = Path(__file__).parents[2] / "docs" / "tutorial"


def read_the_staff(editor):
    editor.add("CSV file", "csv")
    editor.upload(FILES / "staff.csv")
    editor.rename("staff", "Staff")


def compute_a_name(editor):
    editor.add("Update", "update")
    editor.rename("full_name", "Full name")
    editor.tab("Updates")
    editor.add_item("Actions", "Add an attribute")
    editor.type("Attribute", "full_name")
    editor.type("Value", "{dataset.fi")
    editor.suggestions.filter(has_text="first_name").click()
    editor.page.keyboard.type("} {dataset.last_name}")
    expect(editor.result("Value")).to_contain_text("staff.csv, line 2 gives “Amara Okafor”")


def join_the_departments(editor):
    editor.add("Join", "join")
    editor.rename("join", "Department")
    editor.add("CSV file", "csv")
    editor.upload(FILES / "departments.csv")
    editor.rename("departments", "Departments")
    editor.connect("departments", "join")
    expect(editor.arrow(2)).to_have_attribute("data-secondary", "true")
    editor.select("join")
    editor.tab("Attributes")
    editor.add_item("Attributes")
    editor.pick("From", "name")
    editor.type("To", "department")
    editor.tab("Cache")
    editor.add_item("Keys")
    editor.pick("Main", "dept")
    editor.pick("Secondary", "code")


def validate_the_mail(editor):
    editor.add("Validation", "validation")
    editor.rename("check_mail", "Check mail")
    editor.tab("Mandatory")
    editor.add_item("Mandatory")
    editor.pick("Attribute", "mail")
    editor.type("Event", "no mail")
    editor.tab("Syntax")
    editor.add_item("Syntax")
    editor.pick("Attribute", "mail")
    editor.type("Event", "bad mail")
    editor.type("Pattern", "^[^@ ]+@[^@ ]+$")
    editor.form.get_by_label("Test value").locator("visible=true").press_sequentially("ada(at)example.com")
    expect(editor.result("Pattern")).to_contain_text("The test value does not match the regular expression.")


def compare_the_nights(editor):
    editor.add("Data filter", "data_filter")
    editor.add_item("Key")
    editor.pick("Key 1", "id")
    editor.rename("changes", "Changes")
    for carries, gets_id, name in [("New", "file_target", "joiners"), ("Deleted", "file_target", "leavers")]:
        editor.select("changes")
        editor.entry("File target").click()
        editor.carry(carries)
        editor.showing(f"component:{gets_id}")
        editor.tab("File")
        editor.type("Path", f"{name}.csv")
        editor.rename(name, name.capitalize())
    editor.press("Lay out")


def stop_at_the_bad_mail(editor):
    editor.select("check_mail")
    editor.press("Breakpoint")
    editor.page.get_by_label("Stop here when").fill('dataset.hasEvent("bad mail")')
    editor.press("Debug to the breakpoint")
    expect(editor.page.locator("#debug-position")).to_have_text("staff.csv, line 6")


def run_a_night(page, file=None):
    """From the line's page, to the end of its run."""
    if file:
        page.get_by_label("Files to upload").set_input_files(file)
        page.get_by_label("Save as").select_option("staff.csv")
        page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("link", name="Change report").click(timeout=120_000)
