"""Every route that changes something, and every command, says what the audit log is to note of it."""

import inspect
import re
from string import Formatter

from django.conf import settings
from django.core.management import get_commands
from django.urls import URLResolver, get_resolver

from collectorweb.audit.routes import Noted, declared

CHANGING = ("post", "put", "patch", "delete")


def routes(patterns=None, namespace="", outer=()):
    """Each with its name, its view and the names of its arguments."""
    for item in get_resolver().url_patterns if patterns is None else patterns:
        arguments = {*outer, *item.pattern.regex.groupindex}
        if isinstance(item, URLResolver):
            yield from routes(
                item.url_patterns, namespace + (f"{item.namespace}:" if item.namespace else ""), arguments
            )
        else:
            yield namespace + (item.name or item.lookup_str), item.callback, arguments | set(item.default_args)


def changing_methods(view):
    """A function does not list its methods, so it is taken to change something if it speaks of a POST."""
    if kind := getattr(view, "view_class", None):
        return [method.upper() for method in CHANGING if hasattr(kind, method)]
    return ["POST"] if re.search(r"POST|FILES|posted", inspect.getsource(view)) else []


def test_no_changing_route_is_undeclared():
    known = declared("ROUTES")
    missing = [
        f"{method} {name}"
        for name, view, _ in routes()
        for method in changing_methods(view)
        if name not in known and f"{method} {name}" not in known
    ]
    assert not missing, f"Add these to ROUTES in their app's audited.py: {missing}"


def test_what_is_declared_is_there_and_has_the_arguments_that_its_subject_names():
    arguments = {name: found for name, _, found in routes()}
    assert {key.rpartition(" ")[2] for key in declared("ROUTES")} - set(arguments) == set()
    for key, entry in declared("ROUTES").items():
        if isinstance(entry, Noted) and entry.subject:
            named = {name for _, name, _, _ in Formatter().parse(entry.subject) if name}
            assert named <= arguments[key.rpartition(" ")[2]], key


def test_no_command_is_undeclared():
    own = {name for name, app in get_commands().items() if app in settings.PRODUCT_APPS}
    assert own - set(declared("COMMANDS")) == set(), "Add these to COMMANDS in their app's audited.py."
