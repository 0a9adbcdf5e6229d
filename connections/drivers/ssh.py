"""Reaching an SSH server: its host key is checked before any secret is sent."""

import io
import logging
import socket
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from connections.drivers.causes import failure_to_connect, quoted
from connections.errors import AccessError
from connections.settings.files import SftpSettings, host_key_text

FAILURES = (OSError, EOFError, paramiko.SSHException, paramiko.SFTPError)
_CAUSES = {
    r"incompatible": "The server offers only outdated ciphers or kinds of key. Have it updated.",
    r"protocol banner": "What answers is no SSH server, or it turned the connection away. Check the host and port.",
}
_KEY_CLASSES: dict[type, type[paramiko.PKey]] = {
    ed25519.Ed25519PrivateKey: paramiko.Ed25519Key,
    ec.EllipticCurvePrivateKey: paramiko.ECDSAKey,
    rsa.RSAPrivateKey: paramiko.RSAKey,
}

# It logs a traceback for each failure that it also raises.
logging.getLogger("paramiko").setLevel(logging.CRITICAL)


@contextmanager
def within(seconds: int, transport: paramiko.Transport) -> Iterator[None]:
    """Cuts the connection if what is inside takes longer. Several of paramiko's own waits have no end."""
    late = threading.Event()

    def cut() -> None:
        late.set()
        with suppress(OSError):
            transport.sock.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(seconds, cut)
    timer.daemon = True
    timer.start()
    try:
        yield
    except (*FAILURES, AccessError):
        if not late.is_set():
            raise
    finally:
        timer.cancel()
    if late.is_set():
        raise AccessError(f"The server did not answer within {seconds:,} s. Check it, or raise the time-out.")


def host_keys(settings: SftpSettings) -> list[str]:
    return [key for key, _ in _handshakes(settings)]


@contextmanager
def signed_in(settings: SftpSettings) -> Iterator[paramiko.Transport]:
    private_key, shown = _private_key(settings), []
    with closing(_handshakes(settings)) as handshakes:
        for key, transport in handshakes:
            if key.split()[-1] == settings.host_key.split()[-1]:
                with within(settings.connect_timeout, transport):
                    _sign_in(transport, settings, private_key)
                yield transport
                return
            shown.append(key)
    raise AccessError(
        "The server does not have the pinned host key, so no login was sent. It may be another machine. "
        "Pin a new key only once whoever runs the server has confirmed it.",
        f"It has {', '.join(shown)}",
    )


def _handshakes(settings: SftpSettings) -> Generator[tuple[str, paramiko.Transport], None, None]:
    """A connection for each of the server's keys, that of the pinned type first. A handshake shows only one."""
    seen: list[str] = []
    while True:
        with closing(_transport(settings)) as transport:
            options = transport.get_security_options()
            left = [name for name in options.key_types if _key_type(name) not in seen]
            if not left:
                return
            options.key_types = sorted(left, key=lambda name: not settings.host_key.startswith(_key_type(name)))
            try:
                with within(settings.connect_timeout, transport):
                    transport.start_client()
                    key = transport.get_remote_server_key()
            except FAILURES as error:
                if seen:
                    return
                raise failure_to_connect(error, "", _CAUSES) from None
            if key.get_name() in seen:
                return
            seen.append(key.get_name())
            yield host_key_text(key.get_name(), key.asbytes()), transport


def _key_type(algorithm: str) -> str:
    return "ssh-rsa" if algorithm.startswith("rsa-") else algorithm


def _transport(settings: SftpSettings) -> paramiko.Transport:
    try:
        connection = socket.create_connection((settings.host, settings.port), settings.connect_timeout)
    except (OSError, UnicodeError) as error:
        raise failure_to_connect(error, "") from None
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    transport = paramiko.Transport(connection)
    # `within` sets the limit, so paramiko's own must not come first.
    transport.banner_timeout = transport.handshake_timeout = transport.auth_timeout = settings.connect_timeout + 30
    return transport


def _sign_in(transport: paramiko.Transport, settings: SftpSettings, key: paramiko.PKey | None) -> None:
    said: object = "It asks for more than was given"
    try:
        if key:
            try:
                transport.auth_publickey(settings.login, key)
            except paramiko.AuthenticationException as error:
                said = error
        if settings.password and not transport.is_authenticated():
            transport.auth_password(settings.login, settings.password)
    except FAILURES as error:
        said = error
    if not transport.is_authenticated():
        given = " and ".join(["private key"] * bool(key) + ["password"] * bool(settings.password))
        advice = f"The server refused the login with this {given}. Check them, and how the account may sign in."
        raise AccessError(advice, quoted(said, settings.password))


def _private_key(settings: SftpSettings) -> paramiko.PKey | None:
    """paramiko reads fewer formats than cryptography, and must be told the key's type."""
    if not settings.private_key:
        return None
    text = "\n".join(line.strip() for line in settings.private_key.strip().splitlines()).encode() + b"\n"
    load = serialization.load_ssh_private_key if b"OPENSSH" in text else serialization.load_pem_private_key
    try:
        key = load(text, settings.key_passphrase.encode() or None)
        kind = next(ours for theirs, ours in _KEY_CLASSES.items() if isinstance(key, theirs))
        plain = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        )
        return kind.from_private_key(io.StringIO(plain.decode()))
    except (ValueError, TypeError, StopIteration, UnsupportedAlgorithm, paramiko.SSHException):
        raise AccessError(
            "The private key cannot be opened. Check its passphrase, and paste all of an Ed25519, ECDSA or RSA key, "
            "from BEGIN to END. Export one of PuTTY's in OpenSSH's format."
        ) from None
