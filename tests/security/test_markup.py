"""Follows the links of a site whose records, headings, file names and other texts all hold markup."""

from collections import Counter, deque
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import resolve

from tests.security.routes import ROUTES, address
from tests.security.world import FILE, MARK, TAG

ALIKE = 2
"""How many pages are opened of those whose addresses differ only in a row or in the values of their query."""
SHOWING = """
inbox lines line line_edit line_revision line_variables line_schedules schedule runs run run_deliveries run_events
run_changes run_records run_record key_history run_decisions ledger ledger_records ledger_record ledger_who_has
ledger_search ledger_query ledger_changes
line_from_upload ledger_check connections connection connection_edit connection_rows destinations tokens user
""".split()
"""The pages on which the markup must have been met, lest the walk pass by finding nothing."""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.links, self.faults = [], []
        self.feed(text)
        if TAG in text:
            self.faults.append(f"raw markup after {text[: text.index(TAG)][-120:]!r}")

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        self.links += [named[name] for name in ("href", "hx-get") if named.get(name) and tag not in ("link", "use")]
        inline = tag == "script" and "src" not in named and named.get("type") != "application/json"
        if inline or tag == "style" or any(name == "style" or name.startswith(("on", "hx-on")) for name in named):
            self.faults.append(f"inline script or style in {self.get_starttag_text()}")


def likeness(url):
    parts = urlsplit(url)
    found = resolve(parts.path)
    names = sorted(name for name, _ in parse_qsl(parts.query))
    return found.route, str({name: value for name, value in found.kwargs.items() if name != "row"}), *names


def walk(client, starts):
    """Gives each address on this site that the links lead to, with its answer."""
    waiting, met, opened = deque(starts), set(starts), Counter()
    while waiting:
        url = waiting.popleft()
        opened[likeness(url)] += 1
        if opened[likeness(url)] <= ALIKE:
            yield url, (answer := client.get(url))
            for link in Page(answer.text).links if is_page(answer) else ():
                link = urljoin(url, link).partition("#")[0]
                if link.startswith("/") and not link.startswith(("//", "/static/")) and link not in met:
                    met.add(link)
                    waiting.append(link)


def is_page(answer):
    return answer.get("Content-Type", "").startswith("text/html")


def test_markup_stays_text_on_every_page(world, signed_in):
    admin = signed_in("admin", name="owner")
    admin.raise_request_exception = False
    starts = [address(route, world) for route in ROUTES if not route.startswith("api/") or route == "api/"]
    searches = [f"{url}&{urlencode(dict.fromkeys(['q', 'search', 'as_of', 'sort'], MARK))}" for url in starts]
    subjects = ["transition:0", *(f"component:{item['id']}" for item in world.line.draft()["components"][:6])]
    answers = list(walk(admin, starts))
    answers += [(url, admin.get(url)) for url in searches]
    answers += [(subject, admin.get("/lines/hr/edit/form/", {"subject": subject})) for subject in subjects]
    for url, data in {
        "/lines/hr/upload/": {"files": SimpleUploadedFile(f"other {FILE}", b"id\n")},
        "/lines/hr/delete-file/": {"name": MARK},
        "/new-line/import/": {"file": SimpleUploadedFile(FILE, MARK.encode())},
        "/connections/import/": {"configuration": SimpleUploadedFile(FILE, MARK.encode())},
        "/new-line/": {"id": MARK, "name": MARK},
        "/sign-in/": {"username": MARK, "password": MARK, "next": MARK},
    }.items():
        answers.append((url, admin.post(url, data, follow=True)))

    faults, showing = [], set()
    for url, answer in answers:
        if answer.status_code == 500:
            faults.append(f"{url}: a server error")
        elif is_page(answer):
            faults += [f"{url}: {fault}" for fault in Page(answer.text).faults]
            if url not in searches and TAG[1:] in answer.text:
                showing.add(answer.resolver_match.url_name)
        elif answer["X-Content-Type-Options"] != "nosniff":
            faults.append(f"{url}: a browser may take it for a page")
        answer.getvalue()
    assert not faults, "\n".join(faults)
    assert set(SHOWING) <= showing
