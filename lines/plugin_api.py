"""What a plug-in imports to add a component type. These names keep working in later releases."""

from collectorweb.declarations import fields
from collectorweb.declarations.base import Declaration
from lines.engine.batch import Batch
from lines.engine.component import Filter, Processor, Source, Target
from lines.engine.errors import Problem
from lines.engine.schema import Attribute, Schema, Type
from lines.engine.step import Feed, Step

__all__ = [
    "Attribute",
    "Batch",
    "Declaration",
    "Feed",
    "Filter",
    "Problem",
    "Processor",
    "Schema",
    "Source",
    "Step",
    "Target",
    "Type",
    "fields",
]
