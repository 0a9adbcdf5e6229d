from contextlib import contextmanager

from lines.components.document import definition_of
from lines.engine.context import BATCH_SIZE
from lines.engine.plan import plan_line
from replays.explaining.following import Question, follow
from replays.explaining.telling import explanation_of
from tests.lines.engine.support import AS_OF, Bench


class Explainer(Bench):
    """Explains what a run would do with the files and bases that it has now."""

    passes = 0

    def follow(self, document, *key, batch_size=BATCH_SIZE, **question):
        @contextmanager
        def planned():
            self.passes += 1
            plan = plan_line(self._context(as_of=AS_OF, batch_size=batch_size), definition_of(document), {}, False)
            plan.require_valid()
            yield plan

        self.passes = 0
        return follow(planned, Question(key, **question))

    def explain(self, document, *key, **options):
        return explanation_of(self.follow(document, *key, **options))
