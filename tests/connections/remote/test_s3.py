import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pydantic import ValidationError

from connections.errors import AccessError
from connections.files import FileError
from tests.connections.remote.support import finding, store
from tests.connections.support import access
from tests.servers import certificate

KEYS = {"bucket": "exports", "access_key": "typed", "secret_key": "typed too"}
ENTRY = (
    "<Contents><Key>a.csv</Key><Size>1</Size><ETag>e</ETag><LastModified>2024-01-01T00:00:00Z</LastModified></Contents>"
)


@contextmanager
def imitation(status, body="", **headers):
    """Gives an address that always answers alike, and the headers of the requests that it got."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.headers)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_HEAD = do_PUT = do_GET

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def listing(inside):
    return f"<ListBucketResult>{inside}{ENTRY}</ListBucketResult>"


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"access_key": "nobody"}, "does not know the access key"),
        ({"secret_key": "wrong"}, "refused the secret key"),
        ({"bucket": "gone"}, "no such bucket"),
        ({"ca_certificate": ""}, "not trusted"),
        ({"ca_certificate": certificate()[0]}, "not trusted"),
    ],
    ids=range(5),
)
def test_failures_name_their_cause(s3, settings, advice):
    found = finding(s3, **settings)
    assert (found.good, advice in found.message) == (False, True), found


def test_nothing_is_taken_from_the_surroundings(monkeypatch, tmp_path):
    whole = listing("<IsTruncated>false</IsTruncated>")
    with imitation(200, whole) as (typed, asked), imitation(404) as (other, strays):
        (tmp_path / "config").write_text("not a configuration")
        addresses = "AWS_ENDPOINT_URL AWS_ENDPOINT_URL_S3 AWS_EC2_METADATA_SERVICE_ENDPOINT HTTP_PROXY http_proxy"
        surroundings = dict.fromkeys([*addresses.split(), "AWS_CONTAINER_CREDENTIALS_FULL_URI"], other)
        surroundings |= dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"], "ambient")
        surroundings |= {"AWS_PROFILE": "gone", "AWS_CONFIG_FILE": str(tmp_path / "config"), "AWS_REGION": "ambient"}
        surroundings |= {"AWS_DEFAULTS_MODE": "auto", "AWS_USE_FIPS_ENDPOINT": "true", "no_proxy": "", "NO_PROXY": ""}
        for name, value in surroundings.items():
            monkeypatch.setenv(name, value)
        assert access("s3", endpoint=typed, **KEYS).test()[0].good
    [headers] = asked
    assert ("Credential=typed/" in headers["Authorization"], "ambient" in str(headers), strays) == (True, False, [])


def test_a_redirect_is_not_followed():
    with imitation(200) as (other, strays), imitation(307, Location=other) as (typed, _):
        [found] = access("s3", endpoint=typed, **KEYS).test()
    assert ("at another address" in found.message, strays) == (True, [])


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (listing("<IsTruncated>true</IsTruncated>"), "broke off its list"),
        (listing("<IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken>"), "broke off"),
        ("<html><body>Sign in</body></html>", "is no S3 store"),
        (listing("<IsTruncated>false</IsTruncated>")[:-9], "cannot be listed"),
    ],
    ids=range(4),
)
def test_a_listing_that_is_not_whole_fails(body, advice):
    with imitation(200, body) as (address, _), pytest.raises(AccessError, match=advice):
        access("s3", endpoint=address, **KEYS).folder(writing=False).find("*")


@pytest.mark.parametrize(
    "wrong",
    [
        *({"endpoint": text} for text in ("", "s3://b", "host", "https://a:b@host", "https://host/b", "https://h:x")),
        *({"access_key": ""}, {"secret_key": ""}, {"bucket": "s3://b"}, {"prefix": "a/../b"}, {"region": "a/b"}),
    ],
    ids=str,
)
def test_settings_that_are_refused(wrong):
    with pytest.raises(ValidationError, match=next(iter(wrong))):
        access("s3", **{"endpoint": "http://127.0.0.1", **KEYS, **wrong})


def test_the_limit_of_a_written_file(s3, tmp_path, monkeypatch):
    monkeypatch.setattr("connections.drivers.s3.MAX_WRITTEN_BYTES", 1 << 20)
    (tmp_path / "large").write_bytes(bytes((1 << 20) + 1))
    with pytest.raises(FileError, match="limit of 1 MB"):
        store(s3).put("a.csv", tmp_path / "large", "t")
