from django.core.exceptions import PermissionDenied

from collectorweb.errors import Refused
from collectorweb.sensitive.names import ASK_FOR_THE_RIGHT


class Withheld(Refused, PermissionDenied):
    """What was asked for could give sensitive values away. A page or an API call that lets it pass answers with 403."""

    code = "permission_denied"

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason} {ASK_FOR_THE_RIGHT}")
