"""The component types. Each is one module and one line here, and is imported when a line first uses it."""

from importlib import import_module

from lines.engine.component import Component

REGISTRY = {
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
    "ledger_source": "sources.ledger.LedgerSource",
    "data_filter": "filters.data_filter.DataFilter",
    "update": "filters.update.Update",
    "join": "filters.join.Join",
    "validation": "filters.validation.Validation",
    "enumeration": "filters.enumeration.Enumeration",
    "group": "filters.group.Group",
    "route": "filters.route.Route",
    "script": "filters.script.ScriptFilter",
    "line_call": "filters.line_call.LineCall",
    "notify_target": "targets.notify.NotifyTarget",
    "file_target": "targets.file.FileTarget",
    "ledger_target": "targets.ledger.LedgerTarget",
    "connection_target": "targets.connection.ConnectionTarget",
}


def component_type(name: str) -> type[Component]:
    module, _, attribute = REGISTRY[name].rpartition(".")
    found: type[Component] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found
