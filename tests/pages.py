"""Fills in and sends a page's form as a browser does, with its hidden fields."""

from urllib.parse import urljoin

from lxml import html


class Form:
    """The one posting form of a page that has this button."""

    def __init__(self, answer, button):
        self.page = f"http://testserver{answer.wsgi_request.get_full_path()}"
        buttons = html.fromstring(answer.content).xpath("//form[@method='post']//button")
        [pressed, *_] = [each for each in buttons if each.text_content().strip() == button]
        [form] = pressed.iterancestors("form")
        self.address = urljoin(self.page, pressed.get("formaction") or form.get("action", ""))
        for empty in form.xpath(".//input[not(@value)][not(@type='checkbox')]"):
            empty.set("value", "")  # lxml would leave it out.
        self.fields = {}
        for name, value in [*form.form_values(), (pressed.get("name"), pressed.get("value", ""))]:
            if name:
                self.fields.setdefault(name, []).append(value)

    def send(self, client, typed=None, **options):
        return client.post(self.address, self.fields | (typed or {}), HTTP_REFERER=self.page, **options)


def words(answer):
    return " ".join(html.fromstring(answer.content).text_content().split())
