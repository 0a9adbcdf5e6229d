"""The requests that an admin lets plans send through an HTTP connection."""

import re
from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, Identifier, LongText
from collectorweb.declarations.wording import did_you_mean, listed
from connections.formats import placeholders
from connections.settings.bounds import Bounds
from connections.settings.fields import refuse_repeats
from connections.settings.web import HeaderName, PathBelowBase, PlainHeaders

KEY_PLACEHOLDER = "idempotency_key"
"""It is filled when the request is sent, and not by a line."""

_PASSWORD = re.compile(r"(?:pass(?:word|wd|phrase)|pwd)$", re.IGNORECASE)

Statuses = list[Annotated[int, Field(ge=200, le=599)]]


class HttpOperation(Declaration, title="Operation"):
    """A request that a line may have sent for each of its records. `{name}` is a placeholder, which the line fills."""

    name: Identifier
    """Lines choose it by this name."""
    method: Literal["POST", "PUT", "PATCH", "DELETE"] = "POST"
    """The request's method."""
    path: PathBelowBase
    """Below the base URL, such as tickets or users/{id}/lock."""
    query: dict[str, str] = {}
    """Query parameters, whose values may have placeholders. They are not kept secret."""
    body: LongText = ""
    """JSON with placeholders inside its texts, such as {"title": "Disable {login}"}. For other types than text, a whole
    value is "{days:number}", "{urgent:boolean}" or "{groups:list}"."""
    send_as: Literal["json", "form"] = "json"
    """With form, the body's names and texts are sent as a web form's fields."""
    headers: PlainHeaders = {}
    """Sent besides the connection's, such as another Content-Type. They have no placeholders."""
    done: Annotated[Statuses, Field(min_length=1)] = Field([200, 201, 202, 204], title="Statuses that mean done")
    """Any other success leaves the outcome unknown."""
    already_so: Statuses = Field([], title="Statuses that mean already so")
    """Such as 404 for a deletion, or 409 for a creation."""
    try_again: Statuses = Field([408, 429, 503], title="Statuses that mean try again")
    """By these the server says that it has not carried out the request, which is then sent again."""
    key_header: HeaderName = Field("Idempotency-Key", title="Header of the idempotency key")
    """The key is the same whenever that request of that plan is sent. {idempotency_key} also stands for it."""
    honours_key: bool = Field(False, title="The server honours the key")
    """It carries out a request once, however often its key comes. Only then is an unanswered request sent again."""
    keep: dict[Annotated[str, Filled], Annotated[str, Filled]] = Field({}, title="Keep from the answer")
    """Names with places in the answer, such as ticket and result.number, or link and header:Location. If the answer
    lacks one, the outcome is unknown."""
    undone_by: str = ""
    """The name of the operation that undoes it, whose placeholders are this one's and those that it keeps."""

    @field_validator("path")
    @classmethod
    def _path_can_be_filled(cls, path: str) -> str:
        placeholders.check_text(path)
        if "?" in path:
            raise ValueError("Leave out the ? and what follows it, and give the parameters under `query`.")
        if path.count("{") != len(placeholders.names_in(path)):
            raise ValueError("A placeholder's name starts with a letter and has no space, as in users/{user_id}.")
        return path

    @field_validator("query")
    @classmethod
    def _query_can_be_filled(cls, query: dict[str, str]) -> dict[str, str]:
        for _, text in placeholders.texts_in(query):
            placeholders.check_text(text)
        return query

    @field_validator("body")
    @classmethod
    def _body_can_be_filled(cls, body: str) -> str:
        if not body.strip():
            return ""
        for _, text in placeholders.texts_in(placeholders.parse_body(body)):
            placeholders.check_text(text, may_be_typed=True)
        return body

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.send_as == "form" and self.body:
            fields = placeholders.parse_body(self.body)
            if not isinstance(fields, dict) or not all(isinstance(text, str) for text in fields.values()):
                raise ValueError('A form has only names and texts, such as {"title": "Disable {login}"}.')
            for text in fields.values():
                placeholders.check_text(text)
        statuses = [*set(self.done), *set(self.already_so), *set(self.try_again)]
        if twice := next((status for status in statuses if statuses.count(status) > 1), None):
            raise ValueError(f"Status {twice} has two meanings. Leave it in one list.")
        for name, text in self._texts():
            if password := next(filter(_PASSWORD.search, [name, *placeholders.names_in(text)]), None):
                raise ValueError(f'"{password}" holds a password. Plans show their values, so they set none.')
        return self

    def placeholder_names(self) -> list[str]:
        """Those that a line fills."""
        names = (name for _, text in self._texts() for name in placeholders.names_in(text))
        return [name for name in dict.fromkeys(names) if name != KEY_PLACEHOLDER]

    def _texts(self) -> Iterator[tuple[str, str]]:
        body = placeholders.parse_body(self.body) if self.body else None
        return placeholders.texts_in([self.path, self.query, body])


class HttpBounds(Bounds):
    operations: list[HttpOperation] = []
    """The requests that plans may send. Editors choose among these, and can send nothing else."""

    tabs: ClassVar = {"Changes": ["operations"]}

    @field_validator("operations")
    @classmethod
    def _can_be_undone(cls, operations: list[HttpOperation]) -> list[HttpOperation]:
        refuse_repeats((each.name for each in operations), "operations")
        named = {each.name: each for each in operations}
        for each in operations:
            if not each.undone_by:
                continue
            if each.undone_by not in named:
                hint = did_you_mean(each.undone_by, named)
                raise ValueError(f'"{each.name}" is undone by "{each.undone_by}", which is no operation here.{hint}')
            known = [*each.placeholder_names(), *each.keep]
            if lacking := [name for name in named[each.undone_by].placeholder_names() if name not in known]:
                raise ValueError(
                    f'"{each.undone_by}" needs {listed(lacking)}, which "{each.name}" neither sends nor keeps. '
                    "Add it to what is kept from the answer."
                )
        return operations

    def operation(self, name: str) -> HttpOperation | None:
        return next((each for each in self.operations if each.name == name), None)

    def no_such_operation(self, name: str) -> str:
        names = [each.name for each in self.operations]
        hint = did_you_mean(name, names) or (f" It has {listed(names)}." if names else " An admin can declare it.")
        return f'The connection has no operation "{name}".{hint}'
