"""Reads what a request sends."""

import json
from collections.abc import Iterable, Mapping
from typing import IO, Any, NoReturn

from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

MAX_BODY_BYTES = 5 << 20
MAX_DEPTH = 20


class AlwaysJson(DefaultContentNegotiation):
    """An error is JSON, even for a client that asked for a file."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        first = next(iter(renderers))
        return first, first.media_type


class JsonParser(BaseParser):
    """Unlike DRF's own, it has limits, and does not let the second of two equal keys win."""

    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        content = stream.read(MAX_BODY_BYTES + 1)
        if len(content) > MAX_BODY_BYTES:
            raise ParseError(f"The body is over the limit of {MAX_BODY_BYTES >> 20} MB.")
        try:
            data = json.loads(content, object_pairs_hook=_each_key_once, parse_constant=_no_constant)
            _check_depth(data, MAX_DEPTH)
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}.") from None
        except RecursionError:
            raise ParseError(f"The body is nested past the limit of {MAX_DEPTH} levels.") from None
        if not isinstance(data, dict):
            raise ParseError("The body must be a JSON object.")
        return data


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = {}
    for key, value in pairs:
        if key in data:
            raise ValueError(f'the key "{key}" is given twice')
        data[key] = value
    return data


def _no_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number")


def _check_depth(value: object, left: int) -> None:
    if isinstance(value, dict | list):
        if left < 0:
            raise RecursionError
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, left - 1)
