"""What other apps ask of a line before it is published. It may take a while, so it is done outside a transaction."""

from django.contrib.auth.models import User
from django.utils.module_loading import import_string

from collectorweb import registry
from lines.components.document import Data


def vet(document: Data, author: User | None) -> None:
    """Raises `Refused`. With an author, it may also raise `sandbox.Stopped`."""
    for path in registry.publishing_checks:
        import_string(path)(document, author)
