"""The explanation of a key, for programs."""

from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, operation, text_filter
from lines.api.runs import find_run
from replays.explaining.asking import MAX_KEY_CHARACTERS, explain
from replays.explaining.explanation import Explanation


class _Question(Input):
    key = serializers.CharField(
        allow_blank=True,
        trim_whitespace=False,
        max_length=MAX_KEY_CHARACTERS,
        help_text="A value of the comparison's key. Repeat it for each attribute of the key, in their order.",
    )
    comparison = text_filter("The `path` of one of the run's `change_sets`. The default is the line's first.")


class RecordExplanation(Endpoint):
    @operation("explain_record", query=_Question, returns=Explanation, tag="reports")
    def get(self, pk: int) -> Response:
        """Tell where the records with one key went in a run

        The run is made again on its kept inputs, so the answer takes up to as long as the run did.
        """
        key = self.request.query_params.getlist("key")
        return Response(explain(find_run(pk), key, self.query["comparison"]).model_dump(mode="json"))
