"""Makes the pictures of docs/starters.md, from made-up data: `python -m docs.screenshots.starters`."""

from docs.screenshots.browsing import IMAGES, signed_in

STAFF = """Emp No.,First Name,Surname,Work Email,Hire Date,Termination Date,Status,Manager ID,Department
0101,Ada,Quill,ada.quill@example.org,13/04/2020,,Active,,Finance
0102,Bram,Rowe,bram.rowe@example.org,01/02/2021,05/01/2024,Terminated,0101,Finance
0103,Chloe,Sand,chloe.sand@example.org,01/02/2022,,Garden leave,0101,Sales
"""

with signed_in(1280, 800) as (site, page):
    page.get_by_role("link", name="Lines", exact=True).click()
    page.get_by_role("link", name="New line", exact=True).click()
    page.screenshot(path=IMAGES / "starters.png")

    page.get_by_role("link", name="HR file").click()
    page.get_by_label("The HR file").set_input_files(
        {"name": "staff.csv", "mimeType": "text/csv", "buffer": STAFF.encode()}
    )
    page.get_by_role("button", name="Upload and look").click()
    page.locator("form", has_text="Which column holds what?").screenshot(path=IMAGES / "starter-columns.png")
