"""The tree that a form's templates draw."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from collectorweb.declarations.base import Path
from collectorweb.forms.values import as_json


@dataclass(frozen=True)
class FormProblem:
    path: Path
    message: str
    warning: bool = False


@dataclass(eq=False)
class Node:
    template: str
    name: str
    """Of its control, and the start of the names of those inside it."""
    path: Path | None = None
    """None for a part that is no setting, such as a tab."""
    label: str = ""
    help: str = ""
    children: list["Node"] = field(default_factory=list)
    hidden: list[tuple[str, str]] = field(default_factory=list)
    """The names and values of its hidden inputs."""
    key: str = ""
    misfit: str = ""
    """A stored value of the wrong shape, which can only be kept or discarded."""
    blanks: list["Node"] = field(default_factory=list)
    """What a list's Add copies, or the variants that a sub-item may become."""
    varied: bool = False
    """It is, or holds, one of several variants."""
    optional: bool = False
    paired: bool = False
    html: list[SafeString] = field(default_factory=list)
    problems: list[FormProblem] = field(default_factory=list)
    mark: str = ""
    """The worst that is in or beneath it: "error", "warning" or nothing."""
    opened: bool = False
    focused: bool = False

    def trails(self, above: tuple["Node", ...] = ()) -> Iterator[tuple["Node", ...]]:
        """The way down to this node, and to each beneath it, in the page's order."""
        trail = (*above, self)
        yield trail
        for child in self.children:
            yield from child.trails(trail)

    @property
    def step(self) -> str:
        """The last part of its path, from which the browser rebuilds paths as items move."""
        return as_json(self.path[-1]) if self.path else ""

    @property
    def selected(self) -> "Node | None":
        return next((child for child in self.children if child.opened), self.children[0] if self.children else None)

    @property
    def help_html(self) -> SafeString:
        return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(self.help)))

    def render(self) -> SafeString:
        return mark_safe(render_to_string(f"forms/{self.template}.html", {"node": self}))
