from lxml import html

from collectorweb import registry
from collectorweb.registry import MenuItem
from lines.models import Line


def has_lines():
    return Line.objects.exists()


def labels(client, url):
    return html.fromstring(client.get(url).content).xpath(
        "//nav[@aria-label='Main']//a[contains(@class, 'nav-link')]/text()"
    )


def test_an_item_is_left_out_while_there_is_nothing_behind_it(signed_in, monkeypatch):
    items = [MenuItem("Inbox", "inbox"), MenuItem("Runs", "runs", shown_if=f"{__name__}.has_lines")]
    monkeypatch.setattr(registry, "menu_items", items)
    viewer = signed_in("viewer")
    assert labels(viewer, "/") == ["Inbox"]
    assert labels(viewer, "/runs/") == ["Inbox", "Runs"]
    Line.objects.create(pk="hr")
    assert labels(viewer, "/") == ["Inbox", "Runs"]
