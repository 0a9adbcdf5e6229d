from django.urls import include, path

from connections.views import editing, exchange, overview, tables

_pages = [
    path("", overview.connections, name="connections"),
    path("history/", overview.history, name="connections_history"),
    path("import/", exchange.import_files, name="connections_import"),
    path("export/xml/", exchange.download_xml, name="connections_xml"),
    path("export/settings/", exchange.download_settings, name="connections_settings"),
    path("new/<slug:package>/", editing.new, name="connection_new"),
    path("connectors/new/", editing.connector, name="connector_new"),
    path("connectors/<int:pk>/", editing.connector, name="connector"),
    path("connectors/<int:pk>/delete/", editing.delete_connector, name="connector_delete"),
    path("<int:pk>/", overview.connection, name="connection"),
    path("<int:pk>/edit/", editing.edit, name="connection_edit"),
    path("<int:pk>/test/", editing.test, name="connection_test"),
    path("<int:pk>/editors/", overview.grant, name="connection_grant"),
    path("<int:pk>/delete/", overview.delete, name="connection_delete"),
    path("<int:pk>/history/", overview.connection_history, name="connection_history"),
    path("<int:pk>/tables/", tables.tables, name="connection_tables"),
    path("<int:pk>/tables/rows/", tables.rows, name="connection_rows"),
    path("<int:pk>/transformations/", tables.transformations, name="connection_transformations"),
    path("<int:pk>/transformations/preview/", tables.before_and_after, name="connection_preview"),
    path("<int:pk>/export/xml/", exchange.download_xml, name="connections_xml"),
    path("<int:pk>/export/settings/", exchange.download_settings, name="connections_settings"),
]

urlpatterns = [path("connections/", include(_pages))]
