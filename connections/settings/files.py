"""The settings of the connections that have files."""

import base64
import hashlib
import re
from typing import Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import Field, ValidationInfo, field_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, LongSecret, Secret
from connections.files import PgpKey
from connections.settings.fields import HOST, Certificate, Seconds

PGP_TAB = {"OpenPGP": ["pgp_key", "pgp_passphrase"]}

_KEY_TYPE = r"ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d{3}"
_FINGERPRINT = re.compile(rf"(?:({_KEY_TYPE}) +)?(SHA256:[A-Za-z0-9+/]{{43}})(?![A-Za-z0-9+/])")
_PUBLIC_KEY = re.compile(rf"({_KEY_TYPE}) +(AAAA(?:[A-Za-z0-9+/]{{4}})+(?:[A-Za-z0-9+/]{{2,3}}==?)?)(?!\S)")


def host_key_text(kind: str, public_key: bytes) -> str:
    """The key's type, and its fingerprint as OpenSSH prints it."""
    return f"{kind} SHA256:{base64.b64encode(hashlib.sha256(public_key).digest()).decode().rstrip('=')}"


class PgpSettings(Declaration):
    """A package puts `PGP_TAB` among its own tabs, so that it does not come first."""

    pgp_key: LongSecret = Field("", repr=False)
    """The private key that decrypts files on reading, as `gpg --export-secret-keys --armor` prints it."""
    pgp_passphrase: Secret = Field("", repr=False)
    """The passphrase of that key. Without a key, the one with which the files themselves were encrypted."""

    def pgp(self) -> PgpKey:
        return PgpKey(self.pgp_key, self.pgp_passphrase)


class SftpSettings(PgpSettings):
    host: Annotated[str, Filled]
    """The server's name or address, such as sftp.example.com."""
    port: Annotated[int, Field(ge=1, le=65_535)] = 22
    """The port of its SSH service."""
    host_key: Annotated[str, Filled]
    """The server's fingerprint (SHA256:…) or public key. Check it with whoever runs the server: no other is trusted."""
    path: str = ""
    """The folder on the server. Lines reach every file in and below it, and nothing else. If empty, the login's own."""
    login: Annotated[str, Filled]
    """The account on the server."""
    private_key: LongSecret = Field("", repr=False)
    """The login's private key, in OpenSSH's or PEM format."""
    key_passphrase: Secret = Field("", repr=False)
    """The passphrase of the private key, if it has one."""
    password: Secret = Field("", repr=False, validate_default=True)
    """The login's password, if there is no private key or the server asks for both."""
    connect_timeout: Seconds = 15
    """Seconds to wait for the server to accept a connection and the login."""
    timeout: Seconds = 60
    """Seconds to wait for a folder's listing, or for each megabyte of a file."""

    tabs: ClassVar = {
        "Server": ["host", "port", "host_key", "path"],
        "Sign-in": ["login", "password", "private_key", "key_passphrase"],
        **PGP_TAB,
        "Limits": ["connect_timeout", "timeout"],
    }

    @field_validator("host")
    @classmethod
    def _is_host(cls, host: str) -> str:
        if not HOST.fullmatch(host):
            raise ValueError("Give only the server's name or address, with no sftp://, login or port.")
        return host

    @field_validator("host_key")
    @classmethod
    def _as_fingerprint(cls, text: str) -> str:
        keys = [host_key_text(kind, base64.b64decode(key)) for kind, key in _PUBLIC_KEY.findall(text)]
        keys += [" ".join(parts).strip() for parts in _FINGERPRINT.findall(text)]
        if len(keys) != 1:
            raise ValueError("Give one fingerprint (SHA256:…) or one public key (ssh-ed25519 AAAA…).")
        return keys[0]

    @field_validator("password")
    @classmethod
    def _can_sign_in(cls, password: str, info: ValidationInfo) -> str:
        if not (password or info.data.get("private_key")):
            raise ValueError("Give a password or a private key.")
        return password


class S3Settings(PgpSettings):
    endpoint: Annotated[str, Filled]
    """The store's address without the bucket, such as https://s3.eu-central-1.amazonaws.com."""
    region: str = "us-east-1"
    """The bucket's region. Most stores other than Amazon's take the default."""
    bucket: Annotated[str, Filled]
    """The bucket's name."""
    prefix: str = ""
    """A folder in the bucket, such as exports/hr. Lines reach every file in and below it, and nothing else."""
    addressing: Literal["path", "virtual"] = "path"
    """Whether the bucket's name goes after the endpoint, or before its host's name, as a few stores demand."""
    access_key: Annotated[str, Filled] = Field(title="Access key ID")
    """No other keys are used: none from the environment, a file or the machine's role."""
    secret_key: Annotated[Secret, Filled] = Field(repr=False)
    """The secret that belongs to the access key."""
    ca_certificate: Certificate = Field("", title="CA certificate")
    """The authority that issued the store's certificate, as PEM text. If empty, the public authorities count."""
    connect_timeout: Seconds = 15
    """Seconds to wait for the store to accept a connection."""
    timeout: Seconds = 60
    """Seconds to wait for each part of an answer."""

    tabs: ClassVar = {
        "Bucket": ["endpoint", "region", "bucket", "prefix", "addressing"],
        "Sign-in": ["access_key", "secret_key", "ca_certificate"],
        **PGP_TAB,
        "Limits": ["connect_timeout", "timeout"],
    }

    @field_validator("endpoint")
    @classmethod
    def _is_address(cls, endpoint: str) -> str:
        parts = urlsplit(endpoint.strip())
        is_server = HOST.fullmatch(parts.hostname or "") and parts.port != 0 and "@" not in parts.netloc
        if parts.scheme not in ("https", "http") or not is_server or parts.path.strip("/") or parts.query:
            raise ValueError("Give https:// and the store's host, with no bucket, path or keys.")
        return f"{parts.scheme}://{parts.netloc.lower()}"

    @field_validator("region")
    @classmethod
    def _is_region(cls, region: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9-]*", region):
            raise ValueError("Give the region's code, such as eu-central-1.")
        return region or "us-east-1"

    @field_validator("bucket")
    @classmethod
    def _is_bucket(cls, bucket: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{1,254}", bucket):
            raise ValueError("Give only the bucket's name, with no s3://. A folder in it goes in the prefix.")
        return bucket

    @field_validator("prefix")
    @classmethod
    def _is_folder(cls, prefix: str) -> str:
        if {".", ".."} & set(prefix.split("/")):
            raise ValueError('Give the folder without "." and "..".')
        return prefix.strip("/")

    @field_validator("access_key")
    @classmethod
    def _fits_a_header(cls, key: str) -> str:
        if not re.fullmatch(r"[!-~]+", key.strip()):
            raise ValueError("An access key ID has no spaces or accents. Copy it again.")
        return key.strip()
