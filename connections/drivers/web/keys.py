"""Private keys and certificates, as admins paste them."""

import re
import secrets
import ssl
import time
from base64 import urlsafe_b64encode
from tempfile import NamedTemporaryFile

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

from connections.errors import AccessError
from connections.settings.web import ClientCertificate, OAuthAssertion

_KEY = re.compile(r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)([^-]*)(-----END [A-Z ]*PRIVATE KEY-----)")
_ASSERTION_SECONDS = 300


def load_client_certificate(context: ssl.SSLContext, given: ClientCertificate) -> None:
    # OpenSSL takes a key only from a file, so it is encrypted there with a password that stays in memory.
    password = secrets.token_hex(32).encode()
    key = _pem(_private_key(given.private_key), serialization.BestAvailableEncryption(password))
    with NamedTemporaryFile(suffix=".pem") as file:
        file.write(given.certificate.strip().encode() + b"\n" + key)
        file.flush()
        try:
            context.load_cert_chain(file.name, password=password)
        except ssl.SSLError:
            raise AccessError(
                "The client certificate is no PEM text, or does not belong to the private key. Paste both again."
            ) from None


def signed_assertion(client: OAuthAssertion) -> str:
    """A JWT for one token request (RFC 7523)."""
    from authlib.oauth2.rfc7523 import private_key_jwt_sign
    from joserfc.errors import JoseError
    from joserfc.jwk import ECKey, RSAKey

    key = _private_key(client.private_key)
    misfit = AccessError(f"The private key is not one for {client.algorithm}. Choose the algorithm that fits it.")
    is_curve = client.algorithm.startswith("ES")
    if not isinstance(key, ec.EllipticCurvePrivateKey if is_curve else rsa.RSAPrivateKey):
        raise misfit
    header = ({"kid": client.key_id} if client.key_id else {}) | _thumbprints(client.certificate)
    try:
        return private_key_jwt_sign(
            (ECKey if is_curve else RSAKey).import_key(_pem(key, serialization.NoEncryption())),
            client.client_id,
            client.audience or client.token_url,
            client.algorithm,
            claims={"nbf": int(time.time())},
            header=header,
            expires_in=_ASSERTION_SECONDS,
        )
    except JoseError:
        raise misfit from None


def _private_key(text: str) -> PrivateKeyTypes:
    if not text:
        raise AccessError("The private key is missing. Enter it on the connection's page.")
    # A password box drops the line breaks of what is pasted into it.
    found = _KEY.search(text.replace("\\n", "\n"))
    pem = f"{found[1]}\n{''.join(found[2].split())}\n{found[3]}\n" if found else ""
    try:
        return serialization.load_pem_private_key(pem.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise AccessError(
            "The private key cannot be read. Paste it as PEM text without a passphrase, from BEGIN to END."
        ) from None


def _pem(key: PrivateKeyTypes, encryption: serialization.KeySerializationEncryption) -> bytes:
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption)


def _thumbprints(text: str) -> dict[str, str]:
    if not text.strip():
        return {}
    try:
        certificate = x509.load_pem_x509_certificate(text.encode())
    except ValueError:
        raise AccessError("The sign-in's certificate cannot be read. Paste it as PEM text.") from None
    prints = {"x5t": certificate.fingerprint(hashes.SHA1()), "x5t#S256": certificate.fingerprint(hashes.SHA256())}
    return {name: urlsafe_b64encode(value).decode().rstrip("=") for name, value in prints.items()}
