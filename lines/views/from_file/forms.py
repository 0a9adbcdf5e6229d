"""What the page asks: how to read the file, and what to make of its columns."""

import re
from typing import Any, Self

from django import forms
from django.http import QueryDict

from lines.components import component_type
from lines.components.document import Data
from lines.editor.forms import NewLineForm
from lines.runs.uploads import MAX_UPLOAD_BYTES

_FORMATS = {
    "csv_source": "CSV",
    "excel_source": "Workbook",
    "fixed_width_source": "Fixed width",
    "ldif_source": "LDIF",
    "xml_source": "XML",
    "json_source": "JSON",
}
_POSITION = re.compile(r"(\S.{0,999}?) +(\d{1,7}) ?- ?(\d{1,7}) *(?:, *|$)")


class UploadForm(forms.Form):
    file = forms.FileField(
        label="An export",
        help_text="CSV, a workbook (.xlsx, .xls, .xlsb, .ods), fixed width, LDIF, XML or JSON. "
        f"It may be packed as .gz or .zip, and have up to {MAX_UPLOAD_BYTES >> 20:,} MB.",
        widget=forms.FileInput({"data-max-bytes": MAX_UPLOAD_BYTES}),
    )


def _text(placeholder: str, label: str | None = None) -> forms.CharField:
    widget = forms.TextInput({"placeholder": placeholder})
    return forms.CharField(label=label, required=False, max_length=10_000, widget=widget)


class ReadingForm(forms.Form):
    """Has the fields that the chosen format has settings for. Without a format, the file's is guessed."""

    member = forms.CharField(required=False, max_length=10_000, widget=forms.HiddenInput)
    type = forms.ChoiceField(
        label="Format", required=False, choices=_FORMATS, widget=forms.Select({"data-submit": True})
    )
    encoding = _text("utf-8")
    separator = _text("From the header")
    skip_lines = forms.IntegerField(required=False, min_value=0, max_value=1_000_000)
    columns = _text("From the header", "Column names")
    sheet = _text("The first")
    header_row = forms.IntegerField(required=False, min_value=1, max_value=1_000_000)
    record_path = _text("The top level")
    decimal_mark = forms.ChoiceField(required=False, choices={"": "Point: 1.5", ",": "Comma: 1,5"})
    thousands_mark = forms.ChoiceField(
        required=False,
        choices={"": "None: 1000", ",": "Comma: 1,000", ".": "Point: 1.000", " ": "Space: 1 000", "'": "1'000"},
    )
    positions = forms.CharField(
        label="Columns, each with its first and last position",
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 2, "placeholder": "id 1-8, name 9-40"}),
    )

    def __init__(self, data: QueryDict | Data) -> None:
        super().__init__(data)
        kind = str(data.get("type"))
        known = set(component_type(kind).model_fields) if kind in _FORMATS else {"member", "type"}
        if kind == "fixed_width_source":
            known = known - {"columns"} | {"positions"}
        self.fields = {name: field for name, field in self.fields.items() if name in known}

    @classmethod
    def showing(cls, source: Data) -> Self:
        """The form that gives a source these settings."""
        columns = source.get("columns", ())
        if source["type"] != "fixed_width_source":
            return cls(source | {"columns": ", ".join(columns)})
        spans = (f"{each['name']} {each['start']}-{each['start'] + each['width'] - 1}" for each in columns)
        return cls(source | {"positions": ", ".join(spans)})

    def clean_positions(self) -> list[Data]:
        text, columns = re.sub(r",?\s*\n\s*", ", ", self.cleaned_data["positions"]), []
        while text:
            if not (found := _POSITION.match(text)) or not 1 <= (start := int(found[2])) <= int(found[3]):
                raise forms.ValidationError(
                    f'"{text[:40]}" is not a name with a first and a last position, as in: id 1-8, name 9-40'
                )
            columns.append({"name": found[1], "start": start, "width": int(found[3]) - start + 1})
            text = text[found.end() :]
        return columns

    def clean_columns(self) -> list[str]:
        names = self.cleaned_data["columns"]
        return [name.strip() for name in names.split(",")] if names else []

    def clean(self) -> dict[str, Any] | None:
        if self.cleaned_data.get("thousands_mark") == (self.cleaned_data.get("decimal_mark") or "."):
            self.add_error("thousands_mark", "It is the same as the decimal mark.")
        return super().clean()

    def settings(self) -> Data:
        return {"columns" if name == "positions" else name: value for name, value in self.cleaned_data.items() if value}


class LineForm(NewLineForm):
    """The line's name, and for each column whether it is in the key, whether it is compared, and its type."""

    accepts_key = forms.BooleanField(required=False, label="Use this key all the same")

    def __init__(self, data: QueryDict | None, found: Data, name: str) -> None:
        numbers = [(str(number), column["name"]) for number, column in enumerate(found["columns"])]
        key = [number for number, column in numbers if column in found["key"]]
        compared = [str(at) for at, each in enumerate(found["columns"]) if each["filled"] or "unreadable" not in each]
        super().__init__(data, initial={"name": name, "key": key, "compared": compared})
        self._found = found
        self.has_unreadable = any("unreadable" in column for column in found["columns"])
        self.fields["name"].widget.attrs.pop("autofocus", None)
        self.fields["key"] = forms.MultipleChoiceField(
            choices=[numbers[at] for at, column in enumerate(found["columns"]) if not column["is_list"]],
            error_messages={"required": "Tick the column, or the columns, that identify a record."},
        )
        self.fields["compared"] = forms.MultipleChoiceField(choices=numbers, required=False)
        for number, column in enumerate(found["columns"]):
            choices = [("", "String"), *((str(at), _label(kind)) for at, kind in enumerate(column["types"]))]
            attributes = {"class": "form-select form-select-sm", "aria-label": f"Type of {column['name']}"}
            # Where day and month could be either way round, a person must say which.
            if len(column["types"]) == 1 and column["name"] not in found["key"]:
                attributes["data-proposed"] = "0"
            widget = forms.Select(attributes)
            self.fields[f"type-{number}"] = forms.ChoiceField(choices=choices, required=False, widget=widget)

    def columns(self) -> list[Data]:
        key, compared = set(self["key"].value() or ()), set(self["compared"].value() or ())
        return [
            column
            | {"number": at, "in_key": str(at) in key, "compared": str(at) in compared, "type": self[f"type-{at}"]}
            | {"proposal": " or ".join(map(_label, column["types"]))}
            for at, column in enumerate(self._found["columns"])
        ]

    def clean(self) -> dict[str, Any] | None:
        found = self._found
        if (found["missing_keys"] or found["repeated_keys"]) and not self.cleaned_data["accepts_key"]:
            self.add_error("accepts_key", "Choose another key, or tick this.")
        return super().clean()

    def document(self, source: Data, suffix: str) -> Data:
        """A source with these settings, and a data filter."""
        given, columns = self.cleaned_data, self.columns()
        ignored = [
            each["name"] for each in columns if "unreadable" in each and not (each["in_key"] or each["compared"])
        ]
        columns = [column for column in columns if column["name"] not in ignored]
        attributes = [
            {"name": column["name"], "multivalued": column["is_list"], **column["types"][int(chosen)]}
            for column in columns
            if (chosen := given[column["type"].name])
        ]
        comparison = {
            "unique": [column["name"] for column in columns if column["in_key"]],
            "carried": [column["name"] for column in columns if not (column["in_key"] or column["compared"])],
        }
        return {
            "format": 1,
            "id": given["id"],
            "name": given["name"],
            "start": "source",
            "components": [
                {
                    "id": "source",
                    "name": "The file",
                    "path": given["id"] + suffix,
                    **source,
                    "attributes": attributes,
                    "ignored_columns": ignored,
                },
                {"id": "diff", "type": "data_filter", "name": "Comparison", **comparison},
            ],
            "transitions": [{"from": "source", "to": "diff"}],
        }


def _label(kind: Data) -> str:
    return f"{kind['type']} ({kind['format']})" if "format" in kind else str(kind["type"])
