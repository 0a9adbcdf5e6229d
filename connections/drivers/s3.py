"""The objects below one prefix of an S3 bucket, as files. Nothing but the connection's settings says where or who."""

import base64
import hashlib
import os
import posixpath
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import botocore.session
import urllib3
from botocore.config import Config
from botocore.configprovider import BOTOCORE_DEFAUT_SESSION_VARIABLES, ConstantProvider
from botocore.exceptions import BotoCoreError, ClientError
from botocore.loaders import Loader
from botocore.parsers import ResponseParserError

from connections.drivers.causes import LOST, advice_for, failure_to_connect, quoted
from connections.drivers.remote import BLOCK_BYTES, RemoteFile, RemoteStore, relative
from connections.errors import AccessError
from connections.files import FileError, changed_while_read
from connections.settings.files import S3Settings

MAX_WRITTEN_BYTES = 5 * 2**30
"""What S3 takes in one request."""
PAGE_SIZE = 1_000

_DESCRIPTIONS = Loader([Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)
"""Keeps the description of S3 for the next client, as it takes long to parse."""
_NO_S3 = "What answers is no S3 store. Check the endpoint and its port."
_REFUSALS = {
    r"^NoSuchBucket": "There is no such bucket. Check its name and the endpoint.",
    r"^InvalidAccessKeyId": "The store does not know the access key. Correct it.",
    r"^SignatureDoesNotMatch": "The store refused the secret key. Correct it.",
    r"^RequestTimeTooSkewed": "This machine's clock and the store's differ too much. Set the clock.",
    r"^(30\d|\w*Redirect|AuthorizationHeaderMalformed|InvalidRegion|IllegalLocation)": (
        "The bucket is in another region, or at another address. Correct the endpoint and the region."
    ),
    r"^AccessDenied": "The keys may not do that. Give them the right to this bucket and prefix.",
    r"^403": "The store refused. Check the keys, and their rights to this bucket and prefix.",
    r"^InvalidObjectState": "It is archived. Restore it in the store first.",
    r"^(5\d\d|429|SlowDown|InternalError|ServiceUnavailable)": "The store is busy or has a fault. Try again later.",
}
_CAUSES = {
    r"incompleteread|connection (broken|aborted|was closed)|eof occurred|total bytes expected": LOST,
    r"unable to parse response": _NO_S3,
    r"checksum": "What arrived differs from what the store has. Run again.",
}


class S3Store(RemoteStore[Any]):
    def __init__(self, settings: S3Settings) -> None:
        super().__init__(f"s3:{settings.endpoint}/{settings.bucket}/{settings.prefix}", settings.pgp())
        self._settings = settings

    def put(self, name: str, source: Path, tag: str) -> None:
        """A store shows an object only once it has all of it, with this digest."""
        if source.stat().st_size > MAX_WRITTEN_BYTES:
            raise FileError(f"{name} is over S3's limit of {MAX_WRITTEN_BYTES >> 20:,} MB. Write it in parts.")
        with self.session(), source.open("rb") as content:
            digest = hashlib.file_digest(content, lambda: hashlib.md5(usedforsecurity=False)).digest()
            content.seek(0)
            with self._asking(name, "written"):
                self._client.put_object(
                    **self._object(name), Body=content, ContentMD5=base64.b64encode(digest).decode()
                )

    def remove(self, name: str) -> None:
        target = self._object(name)
        with self.session(), self._asking(name, "removed"):
            self._client.delete_object(**target)

    @contextmanager
    def _connect(self) -> Iterator[Any]:
        settings = self._settings
        # Each of these would otherwise be looked up in the environment and in ~/.aws.
        session = botocore.session.Session()
        for name, (_, _, default, _) in BOTOCORE_DEFAUT_SESSION_VARIABLES.items():
            session.get_component("config_store").set_config_provider(name, ConstantProvider(default))
        session.register_component("data_loader", _DESCRIPTIONS)
        for name in ("config_file", "credentials_file"):
            session.set_config_variable(name, os.devnull)
        config = Config(
            signature_version="s3v4",
            s3={"addressing_style": settings.addressing, "use_accelerate_endpoint": False},
            proxies={},
            connect_timeout=settings.connect_timeout,
            read_timeout=settings.timeout,
            retries={"mode": "standard", "total_max_attempts": 2},
            # Many compatible stores refuse the newer checksums.
            request_checksum_calculation="when_required",
        )
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".pem") as authority:
            authority.write(settings.ca_certificate)
            authority.flush()
            client = session.create_client(
                "s3",
                settings.region,
                endpoint_url=settings.endpoint,
                verify=authority.name if settings.ca_certificate else True,
                aws_access_key_id=settings.access_key,
                aws_secret_access_key=settings.secret_key,
                config=config,
            )
            client.meta.events.register("before-call.s3", _refuse_redirects)
            with closing(client):
                yield client

    def _list(self, parent: str) -> Iterator[tuple[str, RemoteFile | None]]:
        prefix = posixpath.join(self._key(parent), "")
        asked = {"Bucket": self._settings.bucket, "Prefix": prefix, "Delimiter": "/", "MaxKeys": PAGE_SIZE}
        tokens = set()
        while True:
            with self._asking("The folder" if parent == "." else parent, "listed"):
                page = self._client.list_objects_v2(**asked)
            if "IsTruncated" not in page:
                raise AccessError(_NO_S3)
            for folder in page.get("CommonPrefixes", ()):
                yield folder["Prefix"].removeprefix(prefix).rstrip("/"), None
            for entry in page.get("Contents", ()):
                name = entry["Key"].removeprefix(prefix)
                yield name, self._file(str(PurePosixPath(parent, name)), entry["Size"], entry)
            if not page["IsTruncated"]:
                return
            # botocore's own paginator takes a missing token for the end.
            if not (token := page.get("NextContinuationToken")) or token in tokens:
                raise AccessError("The store broke off its list of files, so some may be missing. Run again.")
            tokens.add(token)
            asked["ContinuationToken"] = token

    def _look_up(self, name: str) -> RemoteFile | None:
        if relative(name) == ".":
            return None
        with self._asking(name, "read"):
            try:
                found = self._client.head_object(**self._object(name))
            except ClientError as error:
                if _status(error) == 404:
                    return None
                raise
        return self._file(name, found.get("ContentLength"), found)

    def _file(self, name: str, size: int | None, found: dict[str, Any]) -> RemoteFile:
        if size is None or "ETag" not in found or "LastModified" not in found:
            raise AccessError(_NO_S3)
        modified_ns = round(found["LastModified"].timestamp() * 1000) * 10**6
        return RemoteFile(self, name, size, modified_ns, found["ETag"].strip('"'))

    def _read(self, file: RemoteFile) -> Generator[bytes, None, None]:
        with self._asking(file.name, "read"):
            try:
                found = self._client.get_object(**self._object(file.name), IfMatch=f'"{file.version}"')
            except ClientError as error:
                if _status(error) in (404, 412):
                    raise changed_while_read(file.name) from None
                raise
            with closing(found["Body"]) as body:
                yield from body.iter_chunks(BLOCK_BYTES)

    def _key(self, name: str) -> str:
        return "/".join(part for part in (self._settings.prefix, relative(name)) if part not in ("", "."))

    def _object(self, name: str) -> dict[str, str]:
        return {"Bucket": self._settings.bucket, "Key": self._key(name)}

    @contextmanager
    def _asking(self, name: str, verb: str) -> Iterator[None]:
        secret = self._settings.secret_key
        try:
            yield
        except ClientError as error:
            refusal = error.response.get("Error", {})
            said = f"{refusal.get('Code') or _status(error)}: {refusal.get('Message', '')}"
            advice = advice_for(said, _REFUSALS) or "The store refused. Check the endpoint and the bucket."
            raise AccessError(f"{name} cannot be {verb}. {advice}", quoted(said, secret)) from None
        except (BotoCoreError, ResponseParserError, urllib3.exceptions.HTTPError) as error:
            # Its own words hold the address, in which a file's name could be taken for a cause.
            said = str(getattr(error, "kwargs", {}).get("error") or error).partition(" URL: ")[0]
            failure = failure_to_connect(said, secret, _CAUSES)
            raise AccessError(f"{name} cannot be {verb}. {failure.advice}", failure.details) from None


def _refuse_redirects(context: dict[str, Any], **_: object) -> None:
    """botocore would look for the bucket's region, without end if each answer is a redirect."""
    context.setdefault("s3_redirect", {})["redirected"] = True


def _status(error: ClientError) -> int:
    return int(error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0))
