"""A declaration's form."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.template.loader import render_to_string
from django.utils.datastructures import MultiValueDict
from django.utils.safestring import SafeString, mark_safe
from pydantic import ValidationError

from collectorweb.declarations.base import Declaration, Path, describe
from collectorweb.declarations.wording import explain
from collectorweb.forms.building import Builder
from collectorweb.forms.nodes import FormProblem, Node
from collectorweb.forms.reading import Reader
from collectorweb.forms.shapes import variant_of
from collectorweb.forms.values import as_json, repeated_name
from collectorweb.forms.widgets import Suggest

D = TypeVar("D", bound=Declaration)


class DeclarationForm(Generic[D]):
    """The tabs and controls of a declaration. `{{ form }}` draws them; the page adds `<form>` and its buttons.

    `stored` is the plain data being edited, which may be incomplete or invalid. Pass it with `posted` too: secrets left
    blank and the fields of `untabbed()` come from it. A stored secret is never drawn, so any text may stand for it.
    One that was typed is not drawn either: a form that is drawn again carries it sealed.

    `suggest` gives the options of text settings. Components, lines, connections and destinations become a choice among
    them; other kinds offer them and accept any text. `check` shows the faults of data that was not posted. `open_at`
    is the setting to show and focus, by default the first error of a POST. `locked` names single-valued fields that
    are shown but cannot change. `previews` adds the slots beneath code fields. `prefix` starts every control's name.
    """

    def __init__(
        self,
        model: type[D],
        stored: Mapping[str, Any] | None = None,
        posted: MultiValueDict[str, str] | None = None,
        *,
        suggest: Suggest | None = None,
        check: bool = False,
        open_at: Path | None = None,
        locked: Collection[str] = (),
        previews: bool = False,
        prefix: str = "settings",
    ) -> None:
        self.model = model
        self.is_bound = posted is not None
        self.open_at = open_at
        self.prefix = prefix
        self._variant = variant_of(model)
        self._suggest, self._previews, self._locked = suggest, previews, locked
        self._checks = check or self.is_bound
        self._reader = Reader(posted or MultiValueDict())
        self._open_tab = posted.get(f"{prefix}:tab") if posted else None
        self._added: list[FormProblem] = []
        self._html: dict[str, list[SafeString]] = {}
        before = dict(stored or {})
        self.data = self._reader.settings(self._variant, prefix, before, before, locked) if self.is_bound else before
        """The plain data, valid or not, with its secrets and without its defaults."""

    @cached_property
    def _validated(self) -> tuple[D | None, list[FormProblem]]:
        try:
            return self.model.model_validate(self.data), []
        except ValidationError as error:
            faults = explain(error, self.model)
            return None, [FormProblem(path, repeated_name(self.data, path) or message) for path, message in faults]

    @property
    def instance(self) -> D | None:
        """The declaration, if the data validates."""
        return self._validated[0]

    @property
    def problems(self) -> list[FormProblem]:
        """Those of validation, then those added."""
        return list(dict.fromkeys((self._validated[1] if self._checks else []) + self._added))

    def add_problem(self, path: Path, message: str, *, warning: bool = False) -> None:
        """Shows a message at a setting, or at the nearest one that holds it. `()` is the whole form."""
        self._added.append(FormProblem(tuple(path), message, warning))

    def add_to_tab(self, tab: str, html: SafeString) -> None:
        """Puts the page's own content at the end of a tab, which is added if there is none of that name."""
        self._html.setdefault(tab, []).append(html)

    def is_valid(self) -> bool:
        """Whether data was posted, and has no error."""
        return self.is_bound and not self._reader.lost_secrets and all(problem.warning for problem in self.problems)

    def render(self) -> SafeString:
        builder = self._builder(self._suggest)
        root = self._tree(builder)
        context = {"node": root, "datalists": builder.datalists.items(), "tabbed": bool(root.children[0].label)}
        return mark_safe(render_to_string("forms/form.html", context))

    __str__ = __html__ = render

    def marks(self) -> SafeString:
        """An invisible element that, once htmx swaps it in, gives the form on the page these problems."""
        marks = {
            node.name: {"mark": node.mark, "problems": [[each.message, each.warning] for each in node.problems]}
            for *_, node in self._tree(self._builder(None)).trails()
            if node.mark
        }
        return mark_safe(render_to_string("forms/marks.html", {"prefix": self.prefix, "marks": as_json(marks)}))

    def _builder(self, suggest: Suggest | None) -> Builder:
        return Builder(self.prefix, self._reader, suggest, self._previews, self._variant.holds_secret)

    def _tabs(self, fields: list[Node]) -> Iterator[Node]:
        layout = {tab: keys for tab, keys in self._variant.tabs.items() if keys}
        layout = layout or {"Settings" if self._html else "": list(self._variant.members)}
        for index, tab in enumerate(layout | self._html):
            # A setting that the declaration does not know has no key, and goes on the first tab.
            children = [node for node in fields if node.key in layout.get(tab, ()) or not (index or node.key)]
            yield Node("", f"{self.prefix}:tab-{index}", label=tab, children=children, html=self._html.get(tab, []))

    def _tree(self, builder: Builder) -> Node:
        fields = builder.settings(self._variant, self.prefix, (), self.data, self._locked)
        root = Node("form", self.prefix, (), children=list(self._tabs(fields)))
        trails = {trail[-1].path: trail for trail in root.trails() if trail[-1].path is not None}

        def nearest(path: Path) -> tuple[Node, ...]:
            return next(trails[path[:length]] for length in range(len(path), -1, -1) if path[:length] in trails)

        for problem in self.problems + builder.lost_secrets:
            trail = nearest(problem.path)
            place = describe(problem.path[len(trail[-1].path or ()) :])
            message = self._without_secrets(problem.message)
            if place and trail[-1].template != "control":
                message = f"{place}: {message}"
            trail[-1].problems.append(FormProblem(problem.path, message, problem.warning))
            for node in trail:
                node.mark = "error" if node.mark == "error" or not problem.warning else "warning"

        faulty = (trail for trail in root.trails() if not all(problem.warning for problem in trail[-1].problems))
        target = next(faulty, ()) if self.is_bound else ()
        if self.open_at is not None:
            target = nearest(tuple(self.open_at))
        for node in target or [tab for tab in root.children if tab.name == self._open_tab]:
            node.opened = True
        if target:
            target[-1].focused = True
        return root

    def _without_secrets(self, message: str) -> str:
        """A validator or a driver may quote what it refused."""
        for secret in self._reader.secrets:
            message = message.replace(secret, "…")
        return message
