"""The line document in the OpenAPI description, as the declarations of the components give it."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from lines.components import REGISTRY, component_type
from lines.engine.definition import LineDefinition

# The prefix keeps a declaration's name apart from those of the API's own objects.
_PREFIX = "Document."
DOCUMENT = {"$ref": "#/components/schemas/Document"}
_EXAMPLE = {
    "format": 1,
    "id": "staff",
    "start": "hr",
    "components": [
        {"id": "hr", "type": "csv_source", "path": "hr.csv"},
        {"id": "diff", "type": "data_filter", "unique": ["id"]},
    ],
    "transitions": [{"from": "hr", "to": "diff"}],
}


def add_document(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    types = {name: component_type(name) for name in REGISTRY}
    models: list[type[BaseModel]] = [LineDefinition, *types.values()]
    references, schema = models_json_schema(
        [(model, "validation") for model in models],
        ref_template=f"#/components/schemas/{_PREFIX}{{model}}",
    )
    mapping = {name: references[model, "validation"]["$ref"] for name, model in types.items()}
    parts = schema["$defs"]
    document = parts.pop(LineDefinition.__name__) | {"examples": [_EXAMPLE]}
    document["properties"]["components"]["items"] = {
        "oneOf": [{"$ref": reference} for reference in mapping.values()],
        "discriminator": {"propertyName": "type", "mapping": mapping},
    }
    parts.pop("Component", None)
    result["components"]["schemas"] |= {"Document": document} | {_PREFIX + name: part for name, part in parts.items()}
    return result
