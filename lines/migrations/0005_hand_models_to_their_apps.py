from django.db import migrations

NEW_TABLES = {
    "Notice": "notifications_notice",
    "Destination": "notifications_destination",
    "Schedule": "operations_schedule",
    "WorkerCluster": "operations_workercluster",
    "Token": "collectorweb_token",
}


class Migration(migrations.Migration):
    """The tables keep their rows under new names. The first migration of each app takes them up."""

    dependencies = [("lines", "0004_workercluster_snapshot_removed_at_alter_commit_run_and_more")]

    operations = [
        *(migrations.AlterModelTable(model, table) for model, table in NEW_TABLES.items()),
        migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel(model) for model in NEW_TABLES]),
    ]
