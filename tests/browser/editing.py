"""The line editor as a person works it: with clicks and keys."""

from playwright.sync_api import expect

# The first check of a draft starts a process, which takes a while on a busy machine.
expect.set_options(timeout=60_000)


class Editor:
    def __init__(self, page):
        self.page = page
        self.canvas = page.get_by_role("group", name="Canvas", exact=True)
        self.form = page.locator("#properties")
        self.suggestions = page.get_by_role("listbox", name="Suggestions").get_by_role("option")
        self.boxes = self.canvas.locator("[data-subject^=component]")
        self.arrows = self.canvas.locator("[data-subject^=transition]")

    @classmethod
    def of_new_line(cls, page, site, name):
        page.goto(f"{site.url}/new-line/")
        page.get_by_label("Name").fill(name)
        page.get_by_role("button", name="Create and edit").click()
        return cls(page).showing("line")

    def showing(self, subject):
        """Waits for the properties of `line`, `component:<id>` or `transition:<index>`."""
        expect(self.page.locator(f'#properties[data-subject="{subject}"]:not([inert])')).to_be_attached()
        return self

    def saved(self):
        expect(self.page.locator("#saved")).to_have_text("Saved")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def box(self, name):
        return self.canvas.locator(f'[data-subject="component:{name}"]')

    def arrow(self, index):
        return self.canvas.locator(f'[data-subject="transition:{index}"]')

    def select(self, name):
        self.box(name).click()
        self.showing(f"component:{name}")

    def select_arrow(self, index):
        self.arrow(index).locator(".shape-label-text").click()
        self.showing(f"transition:{index}")

    def entry(self, title):
        return self.page.get_by_role("complementary", name="Palette").get_by_role("button", name=title, exact=True)

    def add(self, title, gets_id):
        self.entry(title).click()
        self.showing(f"component:{gets_id}")

    def connect(self, origin, to):
        self.box(origin).locator(".shape-port").hover()
        self.page.mouse.down()
        self.page.mouse.move(*self.centre(to), steps=4)
        self.page.mouse.up()

    def centre(self, name):
        area = self.box(name).locator(".shape-body").bounding_box()
        return area["x"] + area["width"] / 2, area["y"] + area["height"] / 2

    def carry(self, words):
        self.page.get_by_role("radio", name=words, exact=True).check()
        self.page.get_by_role("dialog").get_by_role("button", name="Connect").click()

    def tab(self, name):
        self.form.get_by_role("tab", name=name).click()

    def field(self, label):
        return self.form.get_by_label(label, exact=True).and_(self.form.locator("[data-control]:visible"))

    def type(self, label, text):
        self.field(label).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(text)

    def pick(self, label, name):
        self.field(label).click()
        self.suggestions.filter(has=self.page.get_by_text(name, exact=True)).click()

    def add_item(self, setting, kind=None):
        group = self.form.get_by_role("group", name=setting, exact=True)
        group.get_by_role("button", name="Add", exact=True).first.click()
        if kind:
            group.get_by_role("button", name=kind, exact=True).click()

    def result(self, label):
        """What a macro or pattern gives, beneath its field."""
        return self.field(label).locator("xpath=ancestor::div[contains(@class, 'setting')][1]").locator("output")

    def upload(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.press("Upload a sample")
        chooser.value.set_files(path)
        expect(self.field("Path")).to_have_value(path.name)

    def rename(self, new_id, name):
        self.tab("General")
        self.type("Name", name)
        self.type("ID", new_id)
        self.page.keyboard.press("Tab")
        self.showing(f"component:{new_id}")

    def debug(self):
        self.press("Debug")
        expect(self.page.locator("#debug-summary")).to_contain_text("Nothing was changed.")

    def publish(self, revision):
        self.press("Publish")
        self.page.get_by_role("dialog").get_by_role("button", name="Publish").click()
        expect(self.page.get_by_text(f"Published as revision {revision}.")).to_be_visible()
