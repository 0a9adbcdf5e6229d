from collectorweb.models import AuditEntry


def logged(kind=None):
    """The log's sentences, oldest first."""
    return [str(entry) for entry in AuditEntry.objects.order_by("pk") if kind in (None, entry.kind)]


def who(client):
    """The name that a client is signed in as, or None."""
    user = client.get("/second-factor/").wsgi_request.user
    return user.username if user.is_authenticated else None
