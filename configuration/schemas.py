"""JSON Schemas for code editors, made from the declarations. They are of draft 7, which every editor reads."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

Schema = dict[str, Any]

DRAFT = "http://json-schema.org/draft-07/schema#"


class _ForYaml(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> Schema:
        """Our reader takes `value: 30` as text, so an editor must not ask for quotes."""
        found = super().str_schema(schema)
        return found | {"type": ["string", "number", "boolean"]}

    def is_instance_schema(self, schema: Any) -> Schema:
        return {}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_of(model: type[BaseModel]) -> Schema:
    return schema_with(model, {})[0]


def schema_with(model: type[BaseModel], variants: Mapping[str, type[BaseModel]]) -> tuple[Schema, dict[str, Schema]]:
    """A model's schema, which also defines the variants, and the reference to each of those."""
    references, shared = models_json_schema(
        [(each, "validation") for each in (model, *variants.values())],
        ref_template="#/definitions/{model}",
        schema_generator=_ForYaml,
    )
    definitions = shared["$defs"]
    own = definitions.pop(references[model, "validation"]["$ref"].rpartition("/")[2])
    schema = own | ({"definitions": definitions} if definitions else {})
    return schema, {name: references[each, "validation"] for name, each in variants.items()}


def depending_on(setting: str, variants: Mapping[str, Schema]) -> list[Schema]:
    """For `allOf`: the schema that holds for each value of a setting. Unlike `oneOf`, it gives errors that help."""
    return [
        {"if": {"properties": {setting: {"const": value}}, "required": [setting]}, "then": schema}
        for value, schema in variants.items()
    ]
