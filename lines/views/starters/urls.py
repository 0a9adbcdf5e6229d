from django.urls import path

from lines.views.starters import connections, pages

urlpatterns = [
    path("", pages.choose, name="starters"),
    path("<slug:starter>/", pages.ask, name="starter"),
    path("<slug:starter>/columns/<uuid:token>/", pages.ask_for_columns, name="starter_columns"),
    path("<slug:starter>/runs/<int:pk>/", pages.first_run, name="starter_run"),
    path("<slug:starter>/new-connection/", connections.new_connection, name="starter_new_connection"),
    path("<slug:starter>/add-tables/", connections.add_missing_tables, name="starter_add_tables"),
]
