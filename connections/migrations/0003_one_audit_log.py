from typing import Any

from django.db import migrations

from collectorweb.models.audit import digest_of


def move_entries(apps: Any, schema_editor: Any) -> None:
    entries = apps.get_model("collectorweb", "AuditEntry")
    follows = list(entries.objects.order_by("-pk").values_list("digest", flat=True)[:1])
    for old in apps.get_model("connections", "AuditEntry").objects.order_by("pk").iterator():
        entry = entries(
            at=old.at,
            kind="setting",
            actor=old.author,
            way="page" if old.author else "command",
            action=f"{old.action} the {old.kind}",
            subject=old.identifier,
            changes=old.changes,
            follows=follows,
        )
        entry.digest = digest_of(entry)
        entry.save()
        follows = [entry.digest]


class Migration(migrations.Migration):
    dependencies = [("collectorweb", "0003_audit_log"), ("connections", "0002_teams")]

    operations = [migrations.RunPython(move_entries), migrations.DeleteModel(name="AuditEntry")]
