"""Web servers on loopback, with TLS: one that a test scripts, a proxy, and scim2-server."""

import json
import select
import socket
import ssl
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from urllib.parse import parse_qsl, unquote
from wsgiref.util import setup_testing_defaults

from tests.servers import certificate

HANG_UP = object()
"""In place of a reply: the connection closes without one."""


@dataclass
class Asked:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def query(self):
        return dict(parse_qsl(self.target.partition("?")[2]))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: int | None = None
    """The connection closes after this many bytes of the body."""
    has_length: bool = True


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        asked = Asked(self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        self.server.asked.append(asked)
        reply = self.server.answer(asked)
        if reply is HANG_UP:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body if isinstance(reply.body, bytes | str) else json.dumps(reply.body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        for name, value in (({"Content-Length": len(body)} if reply.has_length else {}) | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: reply.cut])
        self.close_connection = reply.cut is not None or not reply.has_length

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def do_CONNECT(self):
        self.server.asked.append(asked := Asked(self.command, self.path, self.headers, b""))
        self.close_connection = True
        port = self.server.answer(asked)
        self.send_response(200 if port else 407)
        self.end_headers()
        if port:
            with socket.create_connection(("127.0.0.1", port)) as far:
                other = {far: self.connection, self.connection: far}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    def log_message(self, *said):
        pass


class WebServer(ThreadingHTTPServer):
    """`answer` gives a `Reply` or a body for each `Asked`. As a proxy, it gives the port to connect to, or None."""

    request_queue_size = 64

    def __init__(self, answer=None, *, tls=True, clients=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.asked, self._tls = answer, [], None
        self.url = f"http{'s' * tls}://127.0.0.1:{self.server_port}"
        self.certificate, key = certificate()
        if tls:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            with tempfile.TemporaryDirectory() as folder:
                (file := Path(folder) / "server.pem").write_text(self.certificate + key)
                self._tls.load_cert_chain(file)
            if clients:
                self._tls.verify_mode = ssl.CERT_REQUIRED
                self._tls.load_verify_locations(cadata=clients)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, address):
        with suppress(OSError), self._tls.wrap_socket(request, server_side=True) if self._tls else request as stream:
            super().finish_request(stream, address)

    def settings(self, path="/v1", **more):
        return {"base_url": self.url + path, "ca_certificate": self.certificate, "retries": 0, **more}


@cache
def _provider(most, etags):
    """It holds no resources, and its models take long to build."""
    from scim2_models import ScimProvider
    from scim2_server import utils

    config = utils.load_default_service_provider_config()
    config.filter.max_results = most
    config.etag.supported = etags
    found = utils.load_default_schemas().values(), utils.load_default_resource_types().values()
    return ScimProvider.from_discovery(*found, config=config)


class Scim:
    """scim2-server, as the `answer` of a `WebServer`, below /v2. It gives at most `most` resources on a page."""

    def __init__(self, most=100, *, etags=True):
        from scim2_server.applications.wsgi import WSGIApplication
        from scim2_server.memory import InMemoryStorage

        self._application = WSGIApplication(InMemoryStorage(), _provider(most, etags))

    def __call__(self, asked):
        environment = {
            "REQUEST_METHOD": asked.method,
            "PATH_INFO": unquote(asked.path),
            "QUERY_STRING": asked.target.partition("?")[2],
            "CONTENT_TYPE": "application/scim+json",
            "CONTENT_LENGTH": str(len(asked.body)),
            "HTTP_IF_MATCH": asked.headers.get("If-Match", ""),
            "wsgi.input": BytesIO(asked.body),
        }
        setup_testing_defaults(environment)
        reply = Reply()

        def start(status, headers):
            reply.status, reply.headers = int(status.split()[0]), dict(headers)

        reply.body = b"".join(self._application(environment, start))
        return reply

    def get(self, path):
        reply = self(Asked("GET", f"/v2/{path}", {}, b""))
        assert reply.status == 200, reply.body
        return json.loads(reply.body)

    def patch(self, endpoint, id, *operations):
        body = {"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": operations}
        reply = self(Asked("PATCH", f"/v2/{endpoint}/{id}", {}, json.dumps(body).encode()))
        assert reply.status in (200, 204), reply.body

    def create(self, endpoint, resource):
        reply = self(Asked("POST", f"/v2/{endpoint}", {}, json.dumps(resource).encode()))
        assert reply.status == 201, reply.body
        return json.loads(reply.body)["id"]

    def delete(self, endpoint, id):
        assert self(Asked("DELETE", f"/v2/{endpoint}/{id}", {}, b"")).status == 204
