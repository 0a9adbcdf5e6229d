import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    """The tables exist already: the migration of `lines` has renamed them."""

    dependencies = [
        ("lines", "0005_hand_models_to_their_apps"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="WorkerCluster",
                    fields=[
                        ("id", models.UUIDField(primary_key=True, serialize=False)),
                        ("machine", models.CharField(max_length=255)),
                        ("process", models.PositiveIntegerField()),
                        ("workers", models.PositiveIntegerField()),
                        ("started_at", models.DateTimeField()),
                        ("answered_at", models.DateTimeField()),
                        ("restarts", models.PositiveIntegerField(default=0)),
                    ],
                    options={
                        "ordering": ["machine", "started_at"],
                    },
                ),
                migrations.CreateModel(
                    name="Schedule",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("cron", models.CharField(blank=True, max_length=200)),
                        ("time_zone", models.CharField(default="UTC", max_length=64)),
                        ("variables", models.JSONField(default=dict)),
                        ("enabled", models.BooleanField(default=True)),
                        ("edited_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("next_at", models.DateTimeField(null=True)),
                        ("seen_commit", models.BigIntegerField(default=0)),
                        ("missed_at", models.DateTimeField(null=True)),
                        ("missed_reason", models.TextField(blank=True)),
                        (
                            "after",
                            models.ForeignKey(
                                blank=True,
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="followers",
                                to="lines.line",
                            ),
                        ),
                        (
                            "edited_by",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="+",
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                        (
                            "last_run",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="+",
                                to="lines.run",
                            ),
                        ),
                        (
                            "line",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE, related_name="schedules", to="lines.line"
                            ),
                        ),
                    ],
                    options={
                        "ordering": ["pk"],
                    },
                ),
            ]
        )
    ]
