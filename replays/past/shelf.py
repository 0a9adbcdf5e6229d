"""What one run has kept, and the list of what a replay asked of it in vain."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from connections.files import InputFile
from lines.engine.step import Step
from lines.models import Run
from replays.kept.contents import DamagedContent
from replays.kept.manifest import Manifest, Take
from replays.kept.presence import why_not_kept
from replays.kept.store import file_of
from replays.models import KeptContent, KeptRun
from replays.past.errors import NotKept


class Shelf:
    def __init__(self, run: Run, scratch: Path) -> None:
        kept = KeptRun.objects.filter(run=run).first()
        self.run = run
        self.why_empty = "" if kept else why_not_kept(run)
        self.manifest = Manifest.from_text(kept.manifest) if kept else Manifest()
        self.missing: list[str] = []
        """A sentence for each. The engine may catch or reword an error, but it cannot take one off this list."""
        self._scratch = scratch
        self._contents = {content.digest: content for content in kept.contents.all()} if kept else {}
        self._takes: dict[str, dict[str, list[Take]]] = defaultdict(lambda: defaultdict(list))
        for take in self.manifest.takes:
            self._takes[take.request][take.path] += [take] * take.times
        self._asked: Counter[tuple[str, str]] = Counter()

    def take(self, step: Step, request: str) -> Take | None:
        """The answers that this source got, in their turn. One that was renamed or added gets another's."""
        if not (by_path := self._takes.get(request)):
            return None
        takes = by_path.get(step.path) or max(by_path.values(), key=lambda found: "whole" in found[0].about)
        turn = self._asked[request, step.path]
        self._asked[request, step.path] += not step.run.checking
        return takes[min(turn, len(takes) - 1)]

    def lacks(self, step: Step | None, what: str, why: str = "") -> NotKept:
        """The error to raise. `what` names the input. A line that is only being checked may do without it."""
        reader = f', which "{step.path}" reads,' if step else ""
        why = "" if self.why_empty else f": {why or f'run {self.run.pk} did not read it'}"
        sentence = f"{what}{reader} was not kept{why}."
        if not (step and step.run.checking) and sentence not in self.missing:
            self.missing.append(sentence)
        return NotKept(sentence)

    def frames(self, step: Step | None, what: str, digest: str) -> Iterator[pa.Buffer]:
        if digest:
            with self._damage_named(step, what, digest):
                yield from file_of(self._contents[digest]).frames()

    def file(self, step: Step, name: str, digest: str, origin: str = "") -> InputFile:
        """A plain copy in the scratch folder, which has the last part of its name."""
        path = self._scratch / digest / (Path(name).name if not origin else "content")
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            partial = self._scratch / "partial"
            with partial.open("wb") as file:
                file.writelines(self.frames(step, f"The file {name}", digest))
            partial.replace(path)
        status = path.stat()
        return InputFile(name, path, status.st_size, status.st_mtime_ns, origin)

    @contextmanager
    def _damage_named(self, step: Step | None, what: str, digest: str) -> Iterator[None]:
        if digest not in self._contents:
            raise self.lacks(step, what, "its copy was past its time, and has been removed")
        try:
            yield
        except DamagedContent as error:
            KeptContent.objects.filter(pk=self._contents[digest].pk).update(damaged=True)
            raise self.lacks(step, what, f"its copy {error}") from None
