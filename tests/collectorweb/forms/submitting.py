"""What a browser would post for a page, without a browser."""

import re
from urllib.parse import urlencode

import lxml.html
from django.http import QueryDict


def page_of(form):
    """The form as it is in the page, where the content of a template is not."""
    page = lxml.html.fromstring(str(form))
    for template in page.xpath("//template"):
        template.drop_tree()
    return page


def _sent(control):
    if control.tag == "textarea":
        return (control.text or "").removeprefix("\n")
    if control.tag == "select":
        return (control.xpath("option[@selected]") or control.xpath("option"))[0].get("value")
    if control.get("type") == "checkbox":
        return control.get("value", "on") if "checked" in control.attrib else None
    value = control.get("value", "")
    return value if control.get("type") == "hidden" else re.sub("[\r\n]", "", value)


def submitted(form, **changes):
    """The POST of a form or its HTML. A change to `actions__0__value` is one to `settings-actions-0-value`."""
    fields = {}
    for control in page_of(form).xpath("(//input | //select | //textarea)[@name and not(@disabled)]"):
        if (value := _sent(control)) is not None:
            fields.setdefault(control.get("name"), []).append(re.sub(r"\r\n|\r|\n", "\r\n", value))
    fields |= {"settings-" + name.replace("__", "-"): value for name, value in changes.items()}
    return QueryDict(urlencode(fields, doseq=True))
