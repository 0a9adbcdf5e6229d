from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers


@extend_schema_field(OpenApiTypes.BINARY)
class Upload(serializers.FileField):
    """The description would call a plain `FileField` a URL."""
