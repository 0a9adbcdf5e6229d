"""Judges what a browser shows: in the light theme, in the dark one, by keyboard and on a phone."""

from pathlib import Path

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

LAPTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 800}
_PROBES = Path(__file__).with_name("probes.js").read_text()
_OF_COLOUR = ["color-contrast", "link-in-text-block"]
_UNFINISHED = (
    ".htmx-request, #trial[aria-busy], #api-browser:not(:has(.opblock-tag)), "
    "#properties:is([inert], :not([data-subject]))"
)
_OF_WIDTH = ["scrollable-region-focusable", "button-name", "link-name"]


def wait_for_parts(page):
    """For what a page fetches or draws once it has loaded."""
    page.wait_for_load_state()
    expect(page.locator(_UNFINISHED)).to_have_count(0)


def faults_of(page):
    """Of the page as it stands, which is not loaded again."""
    wait_for_parts(page)
    if not page.evaluate("'probes' in window"):
        page.evaluate(f"() => {{ {AXE_SCRIPT}\n{_PROBES} }}")

    def probe(view, *calls):
        lists = ", ".join(f"...await probes.{call}" for call in calls)
        found = page.evaluate(f"async () => {{ await probes.settle(); return [{lists}]; }}")
        return [f"{view}: {fault}" for fault in dict.fromkeys(found)]

    page.evaluate("document.querySelectorAll('main details').forEach((part) => (part.open = true))")
    faults = probe("light", "axe()", "inPopups((popup) => probes.axe(null, popup))")
    page.emulate_media(color_scheme="dark")
    faults += probe("dark", f"axe({_OF_COLOUR})", "glare()", f"inPopups((popup) => probes.axe({_OF_COLOUR}, popup))")
    if not page.locator("#canvas").count():
        page.set_viewport_size(PHONE)
        faults += probe("phone", "sideways()", "inPopups(probes.sideways)", f"axe({_OF_WIDTH})")
        page.set_viewport_size(LAPTOP)
    page.emulate_media(color_scheme="light")
    page.keyboard.press("Shift")
    return faults + probe("keyboard", "keyboard()")
