"""Reads the findings' pages, and sends their forms as a browser does."""

from lxml import html

from findings.models import Finding
from tests.findings.support import load

PEOPLE = """id,surname,end,manager
A,Ann,2024-02-01,M
B,Bob,2024-02-01,M
C,Cy,2024-02-01,M
O,Özil,2024-02-01,
M,Max,,
"""
_ACCOUNTS = {"ann": "ad,A", "bob": "ad,B", "cy": "ad,C", "oz": "ad,O", "max": "ad,M", "a1": "crm,A"}


def load_accounts(*disabled, **more):
    rows = [f"{name},{name},{rest},{name in disabled}" for name, rest in (_ACCOUNTS | more).items()]
    return load("account", "\n".join(["id,login,silo,identity,disabled", *rows, ""]))


def finding(name, check="leavers"):
    return Finding.objects.get(of_check=check, record_id=name)


def these(*names):
    return Finding.objects.filter(of_check="leavers", record_id__in=names)


def page_of(answer, status=200):
    assert answer.status_code == status
    return html.fromstring(answer.content.decode(), base_url=answer.wsgi_request.get_full_path())


def texts(answer, path):
    return [" ".join(part.text_content().split()) for part in page_of(answer, answer.status_code).xpath(path)]


def sentences(client, **query):
    return texts(client.get("/findings/list/", query), "//td[@class='finding-sentence']/a")


def alerts(answer):
    return " ".join(texts(answer, "//main//*[contains(@class, 'alert ')]"))


def send(client, answer, button, **changes):
    """Posts the form that has this button, with its values as the page gives them but for `changes`."""
    page = page_of(answer, answer.status_code)
    (pressed,) = page.xpath("//main//button[@type='submit'][normalize-space()=$text]", text=button)
    form, values = next(pressed.iterancestors("form")), {}
    for template in form.xpath(".//template"):
        template.drop_tree()
    for name, value in form.form_values():
        values.setdefault(name, []).append(value.removeprefix("\n").replace("\n", "\r\n"))
    values.pop("form_id")
    values |= {pressed.get("name"): ""} if pressed.get("name") else {}
    return client.post(form.action or page.base_url, values | changes, follow=True)
