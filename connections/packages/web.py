"""What the HTTP and SCIM packages have in common."""

from typing import ClassVar, Self

from pydantic import model_validator

from connections.errors import AccessError
from connections.fulfilment import Action
from connections.packages.base import Package, require_listed
from connections.settings.approval import Approval
from connections.settings.bounds import Bounds
from connections.settings.web import WebSettings


class WebPackage(Approval, Bounds, WebSettings, Package):
    fulfills: ClassVar = False

    @model_validator(mode="after")
    def _changes_need_tls(self) -> Self:
        if self.allow_changes and self.lacks_tls():
            raise ValueError("Changes need TLS. Give a base URL and a token URL with https://, or turn changes off.")
        return self

    def place(self) -> str:
        return self.base_url

    def system(self) -> str:
        return self.base_url.rstrip("/")

    def check_readable(self, dataset: str) -> None:
        require_listed(dataset, self.datasets())

    def check_fulfillable(self, action: Action) -> None:
        if reason := self.why_forbidden(action):
            raise AccessError(reason)
