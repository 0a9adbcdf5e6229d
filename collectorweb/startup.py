"""Shortens the start of a process that executes one run, or applies one plan."""

import gc
import os
import sys
from importlib import import_module
from importlib.abc import MetaPathFinder

import django

from collectorweb import declarations


def prepare_for_a_run() -> None:
    """Sets Django up, and imports the engine."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # No run multiplies matrices, and idle threads spin at first.
    gc.disable()
    declarations.documented = False
    _import_arrow_without_pandas()
    django.setup()
    import_module("lines.runs.execution")
    gc.freeze()  # What imports make stays to the end, so the garbage collector need never look at it.
    gc.enable()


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
