from collections.abc import Mapping
from typing import Any, ClassVar

from lines.engine.declaration import Component


class MissingType(Component, title="Missing plug-in"):
    """Stands on pages for a type that is not installed. No component is ever made of it."""

    family: ClassVar = "missing"
    icon: ClassVar = "plug"

    @classmethod
    def title_for(cls, settings: Mapping[str, Any]) -> str:
        return f"{settings['type']} (not installed)"
