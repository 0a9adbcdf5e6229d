import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import collectorweb.keys


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("lines", "0008_standing_decisions_and_cleared_flags"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Plan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scope", models.TextField(blank=True)),
                ("run_number", models.BigIntegerField(null=True)),
                ("connection", models.CharField(max_length=442)),
                ("package", models.CharField(max_length=20)),
                ("system", models.TextField()),
                ("most_operations", models.PositiveIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("dry", "Dry run"),
                            ("staged", "Waiting for its held run"),
                            ("abandoned", "Its run did not commit"),
                            ("empty", "Nothing to change"),
                            ("waiting", "Waiting for approval"),
                            ("approved", "Approved"),
                            ("applying", "Being applied"),
                            ("stopped", "Stopped"),
                            ("applied", "Applied"),
                            ("troubled", "Ended with trouble"),
                            ("rejected", "Rejected"),
                            ("superseded", "Superseded"),
                        ],
                        db_index=True,
                        max_length=10,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("is_current", models.BooleanField(db_index=True, default=False)),
                ("caution", models.TextField(blank=True)),
                ("operations", models.PositiveIntegerField(default=0)),
                ("kinds", models.JSONField(default=dict)),
                ("counts", models.JSONField(default=dict)),
                ("owed", models.PositiveIntegerField(default=0)),
                ("lost", models.PositiveIntegerField(default=0)),
                ("token", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("key", collectorweb.keys.SealedField(blank=True)),
                ("tables", models.JSONField(default=dict)),
                ("rounds", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("committed_at", models.DateTimeField(null=True)),
                ("approved_at", models.DateTimeField(null=True)),
                ("unattended", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("stop_requested", models.BooleanField(default=False)),
                ("tried_again_after", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "approved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "follows",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="followers",
                        to="plans.plan",
                    ),
                ),
                (
                    "line",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="plans", to="lines.line"
                    ),
                ),
                ("revisions", models.ManyToManyField(related_name="plans", to="lines.revision")),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="plans", to="lines.run"
                    ),
                ),
                (
                    "undoes",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="undos", to="plans.plan"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("left_out", "Left out"),
                            ("taken_in", "Taken back in"),
                            ("dismissed", "Dismissed"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("stopped", "Stopped"),
                            ("resumed", "Resumed"),
                            ("tried_again", "Tried again"),
                            ("undo_asked", "Asked for"),
                            ("restored", "Restored from a backup"),
                        ],
                        max_length=12,
                    ),
                ),
                ("positions", models.JSONField(default=list)),
                ("identities", collectorweb.keys.SealedField(blank=True)),
                ("reason", models.TextField(blank=True)),
                ("automatic", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("first_made_on", models.BigIntegerField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="plans.plan"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="SentRequests",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("connection", models.CharField(max_length=442)),
                ("file", models.CharField(max_length=200)),
                ("sha256", models.CharField(max_length=64)),
                ("key", collectorweb.keys.SealedField()),
                (
                    "line",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="lines.line"),
                ),
            ],
            options={
                "verbose_name": "sent requests",
                "verbose_name_plural": "sent requests",
                "constraints": [
                    models.UniqueConstraint(fields=("line", "connection"), name="one_table_of_sent_requests")
                ],
            },
        ),
    ]
