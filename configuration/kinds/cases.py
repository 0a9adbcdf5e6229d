"""A line's cases, in a file beside the line's, where `test_line` finds them."""

from collections.abc import Collection, Iterable, Iterator

from django.db.models import QuerySet

from cases.declaration import Case, CaseFile
from cases.documents import case_data
from cases.models import StoredCase
from cases.publishing import failures_in, vet
from cases.saving import replace_cases, stored_cases
from cases.testing import run_here
from collectorweb.declarations.wording import listed
from configuration.documents import FORMAT, Data, validated
from configuration.kinds.base import Kind, Step
from configuration.kinds.lines import Lines, document_of, line_named, lines_in_use
from configuration.kinds.revisions import lines_called_by
from lines.components.document import definition_of, to_yaml
from lines.engine.errors import InvalidLine
from lines.models import Line


class Cases(Kind):
    key = "cases"
    label = "Cases of lines"
    noun = "the cases of"
    folder = "lines"
    suffix = ".cases"
    name_setting = "line"
    declaration = CaseFile
    models = ("cases.StoredCase",)

    def names(self) -> Iterable[str]:
        return set(StoredCase.objects.filter(line__in=lines_in_use()).values_list("line", flat=True))

    def rows(self, name: str) -> QuerySet[Line]:
        return Line.objects.filter(pk=name)

    def stored(self, name: str) -> Data:
        return _document(name, stored_cases(name))

    def is_blank(self, document: Data) -> bool:
        return not document["cases"]

    def read(self, data: Data) -> Data:
        file = validated(CaseFile, data)
        return _document(file.line, file.cases)

    def text(self, document: Data) -> str:
        return to_yaml(document, compact=True)

    def editor(self, name: str) -> str:
        last = StoredCase.objects.filter(line=name, edited_by__isnull=False).order_by("edited_at").last()
        return str(last.edited_by) if last else super().editor(name)

    def write(self, step: Step) -> None:
        replace_cases(line_named(step.name, "line"), CaseFile.model_validate(step.document).cases, None)

    def finish(self, step: Step) -> None:
        line = lines_in_use().filter(pk=step.name).first()
        is_tested_anyway = Lines().key_of(step.name) in step.changing
        if line and line.published and not is_tested_anyway:
            vet(document_of(line.published), None)

    def faults_of_the_unchanged(self, changing: Collection[str]) -> Iterator[str]:
        """A line's cases also test the lines that it calls."""
        lines = Lines()
        for line in lines_in_use().filter(pk__in=self.names()).select_related("published").order_by("pk"):
            if not line.published or lines.key_of(line.pk) in changing or self.key_of(line.pk) in changing:
                continue
            if changed := [name for name in lines_called_by(line.published) if lines.key_of(name) in changing]:
                try:
                    failures = failures_in(run_here(definition_of(line.published.document), stored_cases(line.pk)))
                except InvalidLine:
                    continue  # As without its plug-in. It could not run before either.
                if failures:
                    told = f'With the change to {listed(changed)}, the line "{line.pk}" fails {failures}'
                    yield f"{told}\nMend the called line, or change those cases or switch them off."

    def remove(self, step: Step) -> None:
        replace_cases(line_named(step.name), [], None)


def _document(line_id: str, cases: Iterable[Case]) -> Data:
    in_order = sorted(cases, key=lambda case: (case.name.casefold(), case.name))
    return {"format": FORMAT, "line": line_id, "cases": list(map(case_data, in_order))}
