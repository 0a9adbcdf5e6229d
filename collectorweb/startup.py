"""Shortens the start and the end of a process, above all one that executes a run, tries drafts, or applies a plan."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.abc import MetaPathFinder
from typing import NoReturn

import django

from collectorweb import declarations

for_a_run = False
"""Whether this is such a process."""


def do_without_huge_pages() -> None:
    """Before Arrow is imported. With them its allocator holds more memory, which a virtual machine is slow to give."""
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")


def prepare_for_a_run() -> None:
    """Sets Django up, and imports the engine."""
    global for_a_run
    for_a_run = True
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # No run multiplies matrices, and idle threads spin at first.
    declarations.documented = False
    with importing():
        _import_arrow_without_pandas()
        django.setup()
        import_module("lines.runs.execution")


@contextmanager
def importing() -> Iterator[None]:
    """What imports make stays to the end, so a run's garbage collector need never look at it."""
    if not for_a_run:
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def exit_after(job: Callable[[], None]) -> NoReturn:
    """Exits as Python does, with its threads joined and its exit handlers called, but leaves the modules as they are.

    Taking them apart object by object only frees memory that the system takes back anyway.
    """
    code: object = None

    @atexit.register  # The first to be registered is called last.
    def leave() -> None:
        if isinstance(code, int):
            with suppress(OSError, ValueError):  # Python's own exit then reports what could not be written.
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(code)

    try:
        job()
        sys.exit(0)
    except SystemExit as stop:
        code = stop.code
        raise


def _import_arrow_without_pandas() -> None:
    """Arrow imports pandas the first time that it is given a Python value, only to ask whether that is a Series.

    If that fails it does not ask again, and still imports pandas when a frame is wanted.
    """
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        import_module("pyarrow").array([""])
    finally:
        sys.meta_path.remove(finder)


class _NoPandas(MetaPathFinder):
    def find_spec(self, name: str, *where: object, **more: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)
