from django.urls import path

from signin.log import views as log

urlpatterns = [
    path("audit/", log.entries, name="audit_log"),
    path("audit/check/", log.check, name="audit_check"),
]
