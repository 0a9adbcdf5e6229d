from django.urls import include, path

from cases.views import editing, lists

_of_a_line = [
    path("", lists.case_list, name="line_cases"),
    path("run/", lists.run_all, name="cases_run"),
    path("export/", lists.export, name="cases_export"),
    path("import/", lists.import_file, name="cases_import"),
    path("from-starter/", lists.take_from_starter, name="cases_from_starter"),
    path("new/", editing.new_case, name="case_new"),
    path("from-debug/", editing.case_from_debug, name="case_from_debug"),
    path("<int:pk>/", editing.one_case, name="case"),
    path("<int:pk>/switch/", editing.switch, name="case_switch"),
    path("<int:pk>/delete/", editing.delete, name="case_delete"),
]

urlpatterns = [
    path("lines/<line_id:line_id>/cases/", include(_of_a_line)),
    path("runs/<int:pk>/as-a-case/", editing.case_from_record, name="case_from_record"),
]
