"""The component types. Each of this app's is one module and one line here. Other apps and plug-ins add theirs."""

from typing import TYPE_CHECKING, get_args

from collectorweb.declarations.catalogue import Catalogue

if TYPE_CHECKING:
    from lines.engine.declaration import Component

_OWN_TYPES = {
    "csv_source": "sources.csv.CsvSource",
    "excel_source": "sources.excel.ExcelSource",
    "ldif_source": "sources.ldif.LdifSource",
    "xml_source": "sources.xml.XmlSource",
    "json_source": "sources.json.JsonSource",
    "fixed_width_source": "sources.fixed_width.FixedWidthSource",
    "connection_source": "sources.connection.ConnectionSource",
    "script_source": "sources.script.ScriptSource",
    "line_source": "sources.line.LineSource",
    "input_source": "sources.input.InputSource",
    "data_filter": "filters.data_filter.DataFilter",
    "update": "filters.update.Update",
    "join": "filters.join.Join",
    "validation": "filters.validation.Validation",
    "enumeration": "filters.enumeration.Enumeration",
    "group": "filters.group.Group",
    "route": "filters.route.Route",
    "script": "filters.script.ScriptFilter",
    "line_call": "filters.line_call.LineCall",
    "file_target": "targets.file.FileTarget",
    "connection_target": "targets.connection.ConnectionTarget",
}


def _check_plug_in(name: str, offered: object) -> None:
    from lines.engine.component import Filter, Source

    if not (isinstance(offered, type) and issubclass(offered, Source | Filter)):
        raise TypeError("It is no Source, Filter or Target")
    if get_args(offered.model_fields["type"].annotation) != (name,):
        raise TypeError(f'It must declare type: Literal["{name}"]')


REGISTRY: "Catalogue[Component]" = Catalogue("collectorweb.components", longest_name=50, check=_check_plug_in)
for _name, _path in _OWN_TYPES.items():
    REGISTRY.register(_name, f"{__name__}.{_path}")


def component_type(name: str) -> "type[Component]":
    """A stored line may name a type whose plug-in is gone. Pages then show it as a `MissingType`."""
    from lines.components.missing import MissingType

    return REGISTRY.get(name, MissingType)


def not_installed(name: str) -> str:
    missing = f'The type "{name}" is not installed. The line keeps its settings, but cannot run.'
    return f"{missing} {REGISTRY.why_missing(name)}"
