"""The cases of a line."""

from typing import Any

from django.http import Http404, HttpResponse, HttpResponseBase
from rest_framework import serializers
from rest_framework.response import Response

from cases.declaration import Case, CaseFile
from cases.documents import case_data, cases_in, cases_yaml
from cases.hiding import require_shown
from cases.results import Result
from cases.saving import replace_cases, stored_cases
from cases.testing import run_for
from collectorweb.api.bodies import JsonParser
from collectorweb.api.endpoint import Endpoint, Input, operation
from collectorweb.roles import Role
from lines.api.documents import find_line
from lines.api.parsers import YAML, YamlParser
from lines.components.document import LineFile
from lines.engine.errors import InvalidLine, Problem

_AS_JSON_OR_YAML = dict.fromkeys((JsonParser.media_type, YAML), CaseFile)


class _Format(Input):
    format = serializers.ChoiceField(["json", "yaml"], default="json")


class _Tested(Input):
    published = serializers.BooleanField(default=False, help_text="Test the published revision, and not the draft.")


class CaseResultSerializer(serializers.Serializer[Result]):
    name = serializers.CharField()
    state = serializers.CharField(help_text="passed, failed or off.")
    differences = serializers.ListField(child=serializers.CharField())


class CaseResultsSerializer(serializers.Serializer[Any]):
    passed = serializers.BooleanField(help_text="At least one case ran, and none failed.")
    results = CaseResultSerializer(many=True)


class Cases(Endpoint):
    parser_classes = [JsonParser, YamlParser]

    @operation("get_cases", query=_Format, returns={(200, kind): CaseFile for kind in _AS_JSON_OR_YAML})
    def get(self, line_id: str) -> HttpResponseBase:
        """Get the cases of a line"""
        cases = stored_cases(require_shown(find_line(line_id)).id)
        if self.query["format"] == "yaml":
            return HttpResponse(cases_yaml(line_id, cases), YAML)
        return _as_json(line_id, cases)

    @operation("replace_cases", Role.EDITOR, body=_AS_JSON_OR_YAML, returns=CaseFile)
    def put(self, line_id: str) -> Response:
        """Replace the cases of a line

        They are not run, so a case can be stored before the change that makes it pass.
        """
        line, data = require_shown(find_line(line_id)), self.request.data
        file = cases_in(data if isinstance(data, LineFile) else LineFile(dict(data)))
        if file.line != line.id:
            raise InvalidLine([Problem(f'The address is that of "{line.id}". Make them agree.', ("line",))])
        replace_cases(line, file.cases, self.user)
        return _as_json(line.id, stored_cases(line.id))


class Test(Endpoint):
    @operation("test_line", Role.EDITOR, query=_Tested, returns=CaseResultsSerializer)
    def post(self, line_id: str) -> Response:
        """Run the cases of a line on its draft"""
        line = require_shown(find_line(line_id))
        if self.query["published"] and line.published is None:
            raise Http404(f'The line "{line.id}" has no published revision.')
        document = line.published.document if line.published and self.query["published"] else line.draft()
        results = run_for(self.user, line, document, stored_cases(line.id))
        passed = {result.state for result in results} - {"off"} == {"passed"}
        return Response(CaseResultsSerializer({"passed": passed, "results": results}).data)


def _as_json(line_id: str, cases: list[Case]) -> Response:
    return Response({"format": 1, "line": line_id, "cases": list(map(case_data, cases))})
