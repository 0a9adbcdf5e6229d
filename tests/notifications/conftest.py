"""A mail server and a webhook on loopback, and a line to run in the foreground."""

import email
import email.policy
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from aiosmtpd.controller import Controller

from lines.components.document import LineFile
from lines.models import Run
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from notifications.models import Destination, Topic
from tests.programs import free_port


class Mailbox:
    def __init__(self):
        self.port = free_port()
        self.url = f"mailto://127.0.0.1:{self.port}?from=collector@example.org&to=iam@example.org"
        self.messages = []

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def mailbox():
    mailbox = Mailbox()
    controller = Controller(mailbox, hostname="127.0.0.1", port=mailbox.port, ready_timeout=60)
    controller.start()
    yield mailbox
    controller.stop()


class Hook(BaseHTTPRequestHandler):
    """With `redirect`, it sends everyone on to /moved, where it takes a message and has a page to GET."""

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.waiting.append(self)
        server.most_at_once = max(server.most_at_once, len(server.waiting))
        time.sleep(server.delay)
        server.waiting.remove(self)
        status = server.redirect if server.redirect and self.path != "/moved" else server.status
        if status == 200 and self.command == "GET":
            server.fetched.append(self.path)
        elif status == 200:
            server.messages.append(json.loads(body) if "json" in self.headers["Content-Type"] else body)
            server.last = self
        self.send_response(status)
        self.send_header("Location", "/moved")
        self.end_headers()

    do_GET = do_PUT = do_POST

    def log_message(self, *arguments):
        pass


@pytest.fixture
def webhook():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.messages, server.status = [], 200
        server.redirect, server.fetched, server.delay, server.waiting, server.most_at_once = None, [], 0, [], 0
        server.address = f"http://127.0.0.1:{server.server_port}/hook/opensesame"
        server.url = f"json://127.0.0.1:{server.server_port}/hook/opensesame"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def admin(transactional_db, signed_in, settings):
    settings.PUBLIC_URL = "https://collector.example.org/"
    return signed_in("admin")


@pytest.fixture
def destination(admin):
    def add(url, name="team", **settings):
        data = {"name": name, "url": url, "topics": Topic.values, "open_to_targets": "on", **settings}
        assert admin.post("/destinations/new/", data).status_code == 302
        return Destination.objects.get(name=name)

    return add


@pytest.fixture
def publish(admin):
    """Publishes a line that reads hr.csv, and passes it along a chain of components."""

    def publish(*components, id="hr", carries="all", source=None, **settings):
        chain = [source or {"id": "in", "type": "csv_source", "path": "hr.csv"}, *components]
        transitions = [
            {"from": chain[n]["id"], "to": to["id"], "carries": carries if chain[n]["id"] == "diff" else "all"}
            for n, to in enumerate(components)
        ]
        document = {"format": 1, "id": id, "start": "in", "components": chain, "transitions": transitions, **settings}
        return import_line(LineFile.parse(yaml.safe_dump(document).encode()), None).line

    return publish


@pytest.fixture
def run():
    def run(line, text, **options):
        line.uploads.mkdir(parents=True, exist_ok=True)
        (line.uploads / "hr.csv").write_text(text)
        variables = line.published.document.get("variables", {})
        return run_in_foreground(Run(line=line, revision=line.published, variables=variables, **options))

    return run
