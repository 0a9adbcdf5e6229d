"""One module for each way in which a message travels. Each raises `NotSent`."""

from dataclasses import dataclass

CHECK = "Check its address, and that the service is up."
UNREACHABLE = f"could not be reached. {CHECK}"
UNTRUSTED = "has a certificate that is not trusted, has expired, or is for another name."


@dataclass(frozen=True)
class Message:
    subject: str
    body: str
    warning: bool = False


class NotSent(Exception):
    """Its words follow the destination's name, and hold no part of a secret or of the server's answer."""
