from django.urls import path

from signin.api import log

urlpatterns = [
    path("audit/", log.Entries.as_view(), name="audit_log"),
    path("audit/export/", log.Export.as_view(), name="audit_export"),
    path("audit/check/", log.Check.as_view(), name="audit_check"),
]
