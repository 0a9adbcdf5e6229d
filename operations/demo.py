"""Made-up data and lines, really run, so that a new installation has something to show."""

import secrets
from collections.abc import Callable

from django.contrib.auth.models import User
from django.utils.module_loading import import_string

from collectorweb import registry
from collectorweb.roles import Role, set_roles
from lines.models import Line


def load_demo(say: Callable[[str], None]) -> None:
    """Does nothing unless the installation has no lines."""
    if Line.objects.exists():
        return
    say("Loading the demo and running its lines…")
    password = "" if User.objects.filter(username="auditor").exists() else secrets.token_urlsafe(12)
    if password:
        set_roles(User.objects.create_user("auditor", password=password), Role.VIEWER)
    for part in registry.demo_parts:
        import_string(part)()
    if password:
        say(f"The demo's user auditor can only read, and signs in with {password}")
