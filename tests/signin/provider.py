"""A real OpenID provider on loopback: `oidc-provider` from npm, which provider.mjs sets up."""

import json
import os
import socket
from pathlib import Path
from urllib.parse import urljoin

import pytest
import requests

from tests.programs import program
from tests.servers import PASSWORD, Server

FOLDER = Path(os.environ.get("OIDC_PROVIDER_FOLDER", "/opt/oidc-provider"))
LIBRARY = FOLDER / "node_modules/oidc-provider/lib/index.js"
CLIENT_SECRET = f"{PASSWORD} +/%:"


class OpenIdProvider(Server):
    def __init__(self, site="http://testserver", tls=True):
        if not LIBRARY.exists():
            hint = f"The OpenID provider is not installed: npm install --prefix {FOLDER} oidc-provider@8.8.1"
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(hint)
        self._site, self._tls = site, tls

    def prepare(self):
        self.issuer = f"http{'s' * self._tls}://{self.host}:{self.port}"
        callback = f"{self._site}/sign-in/callback/"
        client = {"client_id": "collectorweb", "client_secret": CLIENT_SECRET, "redirect_uris": [callback]}
        settings = {"library": LIBRARY.as_uri(), "issuer": self.issuer, "port": self.port, "client": client}
        (self.folder / "settings.json").write_text(json.dumps(settings))
        self.knows()

    def command(self):
        return [program("node", package="nodejs"), Path(__file__).with_suffix(".mjs")]

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0

    def knows(self, **claims_by_subject):
        (self.folder / "people.json").write_text(json.dumps(claims_by_subject))

    def visit(self, url, **answer):
        """Goes through its pages as a new browser, and gives the address to which it leads back."""
        with requests.Session() as browser:
            while url.startswith(self.issuer):
                query = answer if "/interaction/" in url else None
                page = browser.get(url, params=query, verify=self.folder / "server.crt", allow_redirects=False)
                assert page.is_redirect, page.text
                url = urljoin(url, page.headers["Location"])
        return url
