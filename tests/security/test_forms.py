"""Walks every page, and looks at what it offers."""

from django.urls import resolve
from lxml import html

from tests.security.routes import ROUTES, address
from tests.security.test_access import ask, turned_away


def pages(world, client, who):
    for route in (route for route, people in ROUTES.items() if who in people and not route.startswith("api/")):
        answer = ask(client, "GET", url := address(route, world))
        if answer.status_code == 200 and answer["Content-Type"].startswith("text/html") and answer.body.strip():
            yield route, html.fromstring(answer.body, base_url=url)


def test_a_viewer_is_offered_only_what_a_viewer_may_do_and_every_form_has_an_id(world, signed_in):
    viewer, offered, without_id = signed_in("viewer"), {}, []
    for route, page in pages(world, viewer, "viewer"):
        page.make_links_absolute()
        for method, places in {
            "GET": "//a/@href",
            "POST": "//form[@method='post'][.//button]/@action | //@formaction | //@hx-post",
        }.items():
            for url in (url for url in page.xpath(places) if url.startswith("/") and not url.startswith("/static/")):
                offered.setdefault((method, resolve(url.partition("?")[0].partition("#")[0]).route), (route, url))
    assert len(offered) > 20
    assert [place for (method, _), place in offered.items() if turned_away(ask(viewer, method, place[1]))] == []

    for route, page in pages(world, signed_in("admin"), "admin"):
        without_id += [route for _ in page.xpath("//form[@method='post'][not(.//input[@name='form_id'])]")]
    assert without_id == []
