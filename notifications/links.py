from django.conf import settings


def link(path: str) -> str:
    """A page's address for someone who is not on the site."""
    return f"{settings.PUBLIC_URL.rstrip('/')}{path}"
