from django.urls import include, path

from lines.editor import canvas_views, publishing_views, sample_views, views

_of_a_draft = [
    path("", views.edit, name="line_edit"),
    path("form/", views.form),
    path("change/", views.change),
    path("save/", views.save),
    path("inspect/", views.inspect),
    path("preview/", views.preview),
    path("debug/", canvas_views.debug),
    path("copy/", canvas_views.copy),
    path("start-run/", canvas_views.start_run),
    path("follow-run/", canvas_views.follow_run),
    path("review/", publishing_views.review),
    path("publish/", publishing_views.publish),
    path("import/", views.import_file),
    path("upload/", sample_views.upload),
    path("samples/", sample_views.samples),
    path("use-sample/", sample_views.use_sample),
    path("discard-sample/", sample_views.discard_sample),
    path("clear-base/", views.clear_base),
]

urlpatterns = [
    path("new-line/", views.new_line, name="line_new"),
    path("lines/<line_id:line_id>/edit/", include(_of_a_draft)),
]
