"""The form on which a person points at the columns of their file, and says what its words and dates mean."""

from dataclasses import dataclass
from typing import Any

from django import forms

from collectorweb.declarations.wording import counted
from connections.formats.headers import heading_key
from lines.components.document import Data, LineFile
from lines.starters.about import WantedColumn
from lines.starters.catalogue import Starter
from lines.starters.filling import point_at_columns
from lines.starters.status_words import EMPTY, guess_meanings, word_variables
from lines.starters.written_dates import day_comes_first
from lines.views.starters.forms import StarterForm
from lines.views.starters.looking import MOST_STATUS_WORDS

_SEPARATORS = {"none": "", "semicolon": ";", "comma": ",", "bar": "|", "break": "\n"}
_SEPARATOR_LABELS = {
    "none": "Only one",
    "semicolon": "Several, with ; between",
    "comma": "Several, with , between",
    "bar": "Several, with | between",
    "break": "Several, on a line each",
}
_ORDERS = {"": "Choose one", "day": "3 April: the day comes first", "month": "4 March: the month comes first"}


@dataclass(frozen=True)
class FollowUp:
    """The questions that arise once a certain column is chosen."""

    number: str
    is_chosen: bool
    fields: list[forms.BoundField]


class ColumnsForm(StarterForm):
    """`found` is the survey of `looking.any_layout`. Columns go by their numbers."""

    def __init__(self, starter: Starter, data: Any, found: Data) -> None:
        super().__init__(starter, data)
        assert starter.about.file
        self._wanted, self._found = starter.about.file.columns, found
        self._caution = starter.about.file.caution
        self._variables = LineFile.parse(starter.text.encode()).data.get("variables", {})
        self._follow_ups: dict[str, dict[int, list[str]]] = {}
        """For each attribute and column, the names of the fields."""
        names = {str(number): column["name"] for number, column in enumerate(found["columns"])}
        for wanted in self._wanted:
            self.fields[f"column-{wanted.attribute}"] = forms.TypedChoiceField(
                label=wanted.label,
                help_text=wanted.help,
                choices={"": "Choose a column" if wanted.kind == "key" else "Not in the file", **names},
                coerce=int,
                empty_value=None,
                required=wanted.kind == "key",
                initial=found["guessed"].get(wanted.attribute),
            )
            self._follow_ups[wanted.attribute] = {}
            for number in range(len(names)):
                if asked := self._questions(wanted, number):
                    for field in asked.values():
                        field.widget.attrs["required"] = True
                    self.fields.update(asked)
                    self._follow_ups[wanted.attribute][number] = list(asked)
        if self._caution:
            self.fields["caution"] = forms.BooleanField(label=self._caution.confirmation, required=False)

    def caution_to_confirm(self) -> forms.BoundField | None:
        """It is shown only once it has been missed."""
        return self["caution"] if self._caution and ("caution" in self.errors or self["caution"].value()) else None

    def questions(self) -> list[tuple[forms.BoundField, list[FollowUp]]]:
        asked = []
        for attribute, follow_ups in self._follow_ups.items():
            field = self[f"column-{attribute}"]
            further = [
                FollowUp(str(number), str(number) == str(field.value()), [self[name] for name in names])
                for number, names in follow_ups.items()
            ]
            asked.append((field, further))
        return asked

    def own_variables(self) -> list[forms.BoundField]:
        return [self[f"variable-{asked.name}"] for asked in self.starter.about.variables]

    def clean(self) -> dict[str, Any] | None:
        for wanted, number in self._chosen():
            field, content = f"column-{wanted.attribute}", self._found["contents"][number]
            column = self._found["columns"][number]
            if wanted.kind == "key" and not column["filled"]:
                self.add_error(field, f'"{column["name"]}" is empty. Choose another column.')
            elif wanted.kind == "status" and content["words"] is None:
                self.add_error(
                    field, f'"{column["name"]}" has over {MOST_STATUS_WORDS} different values, so it is no status.'
                )
            elif wanted.kind == "date" and content["dates"] is None:
                self.add_error(
                    field,
                    f'"{column["name"]}" has values such as "{column["example"][:40]}", which are no dates that can be '
                    "read. Write them all in one way, with years of four digits, as in 2024-03-31, or leave it out.",
                )
            for name in self._follow_ups[wanted.attribute].get(number, ()):
                if not self.cleaned_data.get(name) and name not in self.errors:
                    self.add_error(name, self.fields[name].error_messages["required"])
        lacks_all = self._caution and not any(wanted.attribute in self._caution.unless for wanted, _ in self._chosen())
        if self._caution and lacks_all and not self.cleaned_data["caution"]:
            self.add_error("caution", f"{self._caution.question} Choose such a column, or tick the box.")
        return super().clean()

    def document(self, connection: str = "") -> Data:
        document, chosen = super().document(), self._chosen()
        attributes = [self._attribute(wanted, number) for wanted, number in chosen]
        point_at_columns(
            self.starter,
            document,
            self._found["source"] | {"attributes": attributes, "ignored_columns": self._ignored()},
        )
        for wanted, number in chosen:
            if wanted.kind == "status":
                answers = (self.cleaned_data[name] for name in self._follow_ups[wanted.attribute].get(number, ()))
                meant = dict(zip(self._found["contents"][number]["words"], answers, strict=True))
                document["variables"] |= word_variables(
                    wanted.meanings,
                    self._variables,
                    {word: "" if name == "-" else name for word, name in meant.items()},
                )
        return document

    def _chosen(self) -> list[tuple[WantedColumn, int]]:
        numbers = ((wanted, self.cleaned_data.get(f"column-{wanted.attribute}")) for wanted in self._wanted)
        return [(wanted, number) for wanted, number in numbers if number is not None]

    def _questions(self, wanted: WantedColumn, number: int) -> dict[str, forms.Field]:
        """They are required only of the column that is chosen, which `clean` sees to."""
        content, prefix = self._found["contents"][number], f"{wanted.attribute}-{number}"
        if wanted.kind == "status" and content["words"]:
            return {f"{prefix}-word-{at}": field for at, field in enumerate(self._word_questions(wanted, number))}
        if wanted.kind == "list" and not self._found["columns"][number]["is_list"]:
            proposed = next(name for name, mark in _SEPARATORS.items() if mark == content["separator"])
            field = forms.ChoiceField(label="In one cell", choices=_SEPARATOR_LABELS, initial=proposed, required=False)
            return {f"{prefix}-separator": field}
        asked: dict[str, forms.Field] = {}
        if wanted.kind == "date" and (dates := content["dates"]):
            if len(self._patterns(number)) > 1:
                asked[f"{prefix}-order"] = forms.ChoiceField(
                    label="03/04 would be",
                    choices=_ORDERS,
                    required=False,
                    error_messages={"required": f"{wanted.label}: say whether the day or the month comes first."},
                )
            if dates["misfits"]:
                asked[f"{prefix}-misfits"] = forms.BooleanField(
                    label=f"Go on, though {counted(dates['misfits'], 'value')} cannot be read, such as "
                    f'"{dates["misfit"][:40]}". Each run will leave those out, and report them as events.',
                    required=False,
                    error_messages={"required": f"{wanted.label}: correct the file, or tick that it may go on."},
                )
        return asked

    def _word_questions(self, wanted: WantedColumn, number: int) -> list[forms.Field]:
        words, heading = self._found["contents"][number]["words"], self._found["columns"][number]["name"]
        guessed = {EMPTY: "-"} | guess_meanings(wanted.meanings, self._variables, heading, list(words))
        meanings = {meaning.variable: meaning.label for meaning in wanted.meanings}
        return [
            forms.ChoiceField(
                label=f"{spelling[:60] or 'An empty cell'} ({counted(count, 'row')})",
                label_suffix="",
                choices={"-": "Not known", **meanings} if word == EMPTY else {"": "Choose one", **meanings},
                initial=guessed.get(word),
                required=False,
                error_messages={"required": f'Say what "{spelling[:60]}" means.'},
            )
            for word, (spelling, count) in words.items()
        ]

    def _patterns(self, number: int) -> list[str]:
        """Those that are left for a column, once the file's other dates have shown whether the day comes first."""
        every = [content["dates"]["patterns"] for content in self._found["contents"] if content["dates"]]
        orders = {day_comes_first(patterns[0]) for patterns in every if len(patterns) == 1} - {None}
        own: list[str] = self._found["contents"][number]["dates"]["patterns"]
        return [pattern for pattern in own if day_comes_first(pattern) in orders] if len(own) > 1 and orders else own

    def _pattern(self, wanted: WantedColumn, number: int) -> str | None:
        """None for a column that has no date yet."""
        patterns = self._patterns(number)
        if len(patterns) > 1:
            return patterns[1 if self.cleaned_data[f"{wanted.attribute}-{number}-order"] == "month" else 0]
        return patterns[0] if patterns else None

    def _attribute(self, wanted: WantedColumn, number: int) -> Data:
        attribute: Data = {"name": wanted.attribute, "column": self._found["columns"][number]["name"]}
        if wanted.kind == "list":
            separator = self.cleaned_data.get(f"{wanted.attribute}-{number}-separator", "none")
            return attribute | {"multivalued": True, "separator": _SEPARATORS[separator]}
        if wanted.kind == "date":
            # While nobody has left, the end dates are taken to be written as the start dates are.
            dated = [(wanted, number), *(pair for pair in self._chosen() if pair[0].kind == "date")]
            pattern = next((found for pair in dated if (found := self._pattern(*pair)) is not None), "")
            empty_words = self._found["contents"][number]["dates"]["empty_words"]
            return attribute | {"type": "Date", "format": pattern, "empty_words": empty_words}
        return attribute

    def _ignored(self) -> list[str]:
        """The other columns that would pass for one of the line's attributes, or would damage records."""
        chosen = {number for _, number in self._chosen()}
        words = set(map(heading_key, _attribute_names(self.starter)))
        return [
            column["name"]
            for number, column in enumerate(self._found["columns"])
            if number not in chosen and ("unreadable" in column or heading_key(column["name"]) in words)
        ]


def _attribute_names(starter: Starter) -> list[str]:
    components = LineFile.parse(starter.text.encode()).data["components"]
    return [attribute["name"] for component in components for attribute in component.get("attributes", ())]
