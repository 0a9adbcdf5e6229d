from collections.abc import Iterator
from typing import ClassVar, Literal

from lines.components.targets.columns import column_problems
from lines.components.targets.file_content import SUFFIXES, ldif_problems, suffix_of
from lines.components.targets.file_settings import FileSettings
from lines.components.targets.file_writing import FilePerValue, OneFile
from lines.engine.component import Processor
from lines.engine.errors import Problem
from lines.engine.macros import expand
from lines.engine.step import Step


class FileTarget(FileSettings, title="File target"):
    """Writes the records to a CSV, Excel or JSON Lines file, or as LDIF change records.

    The file replaces any old one after the run commits.
    """

    type: Literal["file_target"]

    icon: ClassVar = "file-earmark-arrow-down"

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from column_problems(self.columns, step.incoming)
        name = expand(step.line, self.path, step.path, "path")
        # While a line is only checked, a variable may not have its real value.
        unsure = step.run.checking and name != self.path
        if suffix_of(name) not in SUFFIXES:
            yield Problem(f'"{name}" must end with .csv, .xlsx, .jsonl or .ldif.', ("path",), warning=unsure)
        elif suffix_of(name) == ".ldif":
            yield from ldif_problems(self, step)
        if self.file_per:
            yield from step.incoming.lacks(self.file_per, "file_per")
            if name.count("*") != 1:
                message = "Put one * where the value goes, as in teams/*.csv."
                yield Problem(message, ("path",), warning=unsure)

    def start(self, step: Step) -> Processor:
        return FilePerValue(self, step) if self.file_per else OneFile(self, step)
