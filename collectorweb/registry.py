"""What the apps add to the product, so that a lower app need not import a higher one. Each has a `registration` module.

Functions are named by their dotted paths and imported on first use, since every command reads the registrations.
Component types and connection packages have catalogues of their own, which plug-ins can add to as well.
"""

from dataclasses import dataclass
from typing import Literal

from collectorweb.declarations.fields import Kind


@dataclass(frozen=True)
class MenuItem:
    label: str
    url_name: str
    menu: Literal["main", "admin"] = "main"
    role: str = ""
    """Who sees it. The default is anyone with a role."""
    shown_if: str = ""
    """A function that says whether there is anything behind it yet."""


@dataclass(frozen=True)
class LineTab:
    label: str
    url_name: str
    """Its address takes the line's id."""
    shown_if: str = ""
    """A function that takes the line, and says whether there is anything behind the tab."""


@dataclass(frozen=True)
class EditorTab:
    """A tab beneath the editor's canvas, with a button in its bar."""

    name: str
    """Its pane has the id `NAME-pane`."""
    label: str
    icon: str
    template: str
    """Fills the pane, and gets `line`."""


# Pages
menu_items: list[MenuItem] = []
inbox_sections: list[str] = []
"""Templates, shown above the runs. One with nothing to say shows nothing."""
line_tabs: list[LineTab] = []
line_panels: list[str] = []
"""Templates for the side of a line's page, which get `line`."""
run_panels: list[str] = []
"""Templates for a run's page, which get `run`."""
history_panels: list[str] = []
"""Templates for the history of a record in a change report."""
record_actions: list[str] = []
"""Templates for buttons beside a key in a change report, which get `run`, `change_set` and `asked_key`."""
ledger_panels: list[str] = []
"""Templates for the page of a record of the ledger."""
editor_tabs: list[EditorTab] = []
publishing_panels: list[str] = []
"""Templates for the editor's dialog for publishing, which get `line`."""
debug_buttons: list[str] = []
"""Templates for the bar of the editor's tab Debug, which get `line`."""
status_panels: list[str] = []
"""Templates for the status page, shown under its storage."""
starter_packages: list[str] = []
"""The Python packages that hold starter lines."""
demo_parts: list[str] = []
"""Functions that each write their inputs, import their lines and run them."""

# Runs
choices: dict[Kind, str] = {}
"""For a kind of setting that names something, a function that lists the names which lines may use."""
run_services: dict[str, str] = {}
"""By name, what makes the object that `Host.service` gives to an app's components. A run makes each once."""
load_paths: set[str] = set()
"""The paths of the bases that are loads. They stay when a line's bases are cleared, and their history is evidence."""
ledger_views: list[str] = []
"""Dictionaries of further views on the ledger, each with an `AddedView` by its name."""
run_preparations: list[str] = []
"""Functions that take the plan of a run before it is executed."""
run_keepers: list[str] = []
"""What makes a `Keeping` of a run, its host and its context."""
carriers: dict[str, str] = {}
"""For each kind of output, a function that takes its `Delivery`, raises `Undeliverable`, and is safe to repeat."""
packers: dict[str, str] = {}
"""In place of a carrier, for a kind of which several go together: a function that takes those of one run that are
still to go, and gives the `Parcel` that has the first."""

# Changes
publishing_checks: list[str] = []
"""Functions that take a line's document and its author, and raise `Refused` if it is not to be published."""
dependants: list[str] = []
"""Functions that give each `Dependant` of an app. They go by what is stored, and are asked around every change."""
uses: list[str] = []
"""Functions that give each `Use` that an app makes of a connection, a destination or a line."""

# Operations
idle_duties: list[str] = []
"""Functions that the supervisor calls each second in which no task waits. They hand long work to `send_task`."""
retention_duties: list[str] = []
"""Functions that take the present moment, and remove what is past its time. They run after the runs' own retention."""
restore_duties: list[str] = []
"""Functions that a restore calls last, before any worker can start."""
models_left_out_of_backups: set[str] = set()
"""As `app.model`: rows that an installation makes anew."""
folders_left_out_of_backups: set[str] = set()
"""Those of the data folder that hold only what passes or can be made again."""
