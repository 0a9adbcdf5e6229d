"""System programs that some tests need."""

import os
import shutil
import socket

import pytest


def program(*names, package, folders=()):
    """The path of the first of `names` that is installed. Without one, the test is skipped, or fails in CI."""
    search = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    for name in names:
        if path := shutil.which(name, path=search):
            return path
    hint = f"{names[0]} is not installed: apt-get install {package}"
    return pytest.fail(hint) if os.environ.get("CI") == "true" else pytest.skip(hint)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
