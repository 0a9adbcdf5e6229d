from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import BaseParser

from lines.components.document import MAX_DOCUMENT_BYTES, LineFile

YAML = "application/yaml"


class YamlParser(BaseParser):
    media_type = YAML

    def parse(  # type: ignore[override]
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> LineFile:
        return LineFile.parse(stream.read(MAX_DOCUMENT_BYTES + 1))
