"""The settings of the REST API and of its OpenAPI description."""

from typing import Any

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "collectorweb.api.access.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["collectorweb.api.access.HasRole"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "collectorweb.api.bodies.AlwaysJson",
    "DEFAULT_PARSER_CLASSES": ["collectorweb.api.bodies.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "collectorweb.api.errors.explain",
    # An error may quote half of a surrogate pair, which only an escape can spell.
    "UNICODE_JSON": False,
}

SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Collectorweb API",
    "DESCRIPTION": "Send a token as `Authorization: Bearer TOKEN`. It has the roles of the person who made it.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/",
    "SCHEMA_COERCE_PATH_PK_SUFFIX": False,
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": ["lines.api.document_schema.add_document"],
}
