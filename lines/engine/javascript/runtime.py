"""One QuickJS context, with its limits. It has no way to reach files, sockets or Python."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cache, lru_cache
from importlib import resources
from typing import Any

import quickjs

from lines.engine.javascript.analysis import analyse_script
from lines.engine.javascript.usage import DATASET_METHODS
from lines.engine.zones import Zone

TIME_LIMIT_SECONDS = 10.0
MEMORY_LIMIT_MB = 512
_SLICE_SECONDS = 0.25
_REGEX_VALUES = 20_000
_SOURCES = ("wire.js", "values.js", "dataset.js", "runtime.js")


class Halt(Exception):
    """JavaScript stopped in a way that no setting can tolerate. The message completes "The code …"."""

    row = 0


class Runtime:
    def __init__(
        self, script: str, config: Mapping[str, str], as_of: datetime, zone: Zone, log: Callable[[str], None]
    ) -> None:
        self._zone = zone
        self._log = log
        self._script = script
        self._context = _limited_context()
        settings = {
            "config": config,
            "asOf": int(as_of.timestamp() * 1000),
            "functions": analyse_script(script).names,
            "methods": list(DATASET_METHODS),
        }
        self._entry = self._context.eval(_source())(json.dumps(settings))

    def load_script(self) -> None:
        """Runs the script's top level, once."""
        script, self._script = self._script, ""
        if script:
            with self._errors_as_halt():
                self._context.eval(f"{script}\n;undefined")
            self._call("halted")

    def request(self, request: Mapping[str, Any], between_slices: Callable[[], None]) -> dict[str, Any]:
        """Runs code over records; `runtime.js` has the request's and the reply's members."""
        reply: dict[str, Any] = self._call("begin", request)
        while reply.get("more"):
            between_slices()
            reply = self._call("resume")
        return reply

    def matches(self, pattern: str, values: list[str]) -> list[bool]:
        found: list[bool] = []
        while len(found) < len(values):
            found += self._call("matches", [pattern, values[len(found) : len(found) + _REGEX_VALUES]])
        return found

    def _call(self, name: str, argument: object = None) -> Any:
        with self._errors_as_halt():
            reply = json.loads(self._entry(name, json.dumps(argument, ensure_ascii=False)))
        for text in reply.get("printed", ()) if isinstance(reply, dict) else ():
            self._log(text)
        return reply

    @contextmanager
    def _errors_as_halt(self) -> Iterator[None]:
        try:
            with self._zone.as_local_time():
                yield
        except quickjs.JSException as error:
            halt = Halt(_why_halted(str(error)))
            self._context.set_memory_limit(-1)
            state = json.loads(self._entry("halted", ""))
            for text in state["printed"]:
                self._log(text)
            halt.row = state["row"]
            raise halt from error


def _why_halted(error: str) -> str:
    first = error.partition("\n")[0]
    if "interrupted" in first and first.startswith("InternalError"):
        return f"ran past the time limit of {TIME_LIMIT_SECONDS:g} s. Look for a loop or a pattern that never ends."
    if "out of memory" in first or first in ("null", "(Failed obtaining QuickJS error string. Concurrency issue?)"):
        return f"used more than the memory limit of {MEMORY_LIMIT_MB} MB. Look for a list or a text that keeps growing."
    return f"failed: {_with_line(error)}"


def _with_line(error: str) -> str:
    line = re.search(r"<input>:(\d+)", error)
    return error.partition("\n")[0].rstrip(".") + (f" (line {line[1]} of the script)." if line else ".")


def _limited_context() -> quickjs.Context:
    context = quickjs.Context()
    context.set_time_limit(TIME_LIMIT_SECONDS + _SLICE_SECONDS)
    context.set_memory_limit(MEMORY_LIMIT_MB << 20)
    return context


@cache
def _source() -> str:
    folder = resources.files(__package__)
    body = "\n".join(folder.joinpath(name).read_text("utf-8") for name in _SOURCES)
    return f"""(function (given) {{
        "use strict";
        const settings = JSON.parse(given);
        {body}
        return (name, text) => entries[name](text);
    }})"""


@lru_cache(maxsize=4096)
def syntax_error(code: str) -> str:
    """What QuickJS finds wrong with a script, or nothing. None of it runs."""
    try:
        _limited_context().eval(f"throw 0;{code}")
    except quickjs.JSException as error:
        if str(error).strip() != "0" and not str(error).startswith("0\n"):
            return _with_line(str(error))
    return ""


def regex_error(pattern: str) -> str:
    try:
        _limited_context().eval(f"void new RegExp({json.dumps(pattern)})")
    except quickjs.JSException as error:
        return str(error).partition("\n")[0].removeprefix("SyntaxError: ")
    return ""
