import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import collectorweb.keys


class Migration(migrations.Migration):
    """The tables exist already: the migration of `lines` has renamed them."""

    dependencies = [
        ("lines", "0005_hand_models_to_their_apps"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Destination",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        (
                            "name",
                            models.CharField(
                                max_length=64,
                                unique=True,
                                validators=[
                                    django.core.validators.RegexValidator(
                                        "^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$",
                                        'A name has letters, digits, "_", "-" or ".", and no spaces.',
                                    )
                                ],
                            ),
                        ),
                        ("address", collectorweb.keys.SealedField()),
                        ("service", models.CharField(max_length=100)),
                        ("topics", models.JSONField(default=list)),
                        ("all_lines", models.BooleanField(default=True)),
                        ("open_to_targets", models.BooleanField(default=True)),
                        ("lines", models.ManyToManyField(blank=True, related_name="destinations", to="lines.line")),
                    ],
                    options={
                        "ordering": ["name"],
                    },
                ),
                migrations.CreateModel(
                    name="Notice",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        (
                            "topic",
                            models.CharField(
                                choices=[
                                    ("held", "A run is held"),
                                    ("failed", "A run failed"),
                                    ("undelivered", "A delivery failed"),
                                    ("input", "An input was empty, or its columns changed"),
                                    ("missed", "A scheduled run did not happen"),
                                    ("report", "A report waits for sign-off"),
                                ],
                                max_length=20,
                            ),
                        ),
                        ("subject", models.TextField()),
                        ("body", models.TextField()),
                        (
                            "status",
                            models.CharField(
                                choices=[("pending", "Pending"), ("sent", "Sent"), ("failed", "Failed")],
                                db_index=True,
                                default="pending",
                                max_length=10,
                            ),
                        ),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("attempts", models.PositiveIntegerField(default=0)),
                        ("error", models.TextField(blank=True)),
                        (
                            "destination",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="notices",
                                to="notifications.destination",
                            ),
                        ),
                    ],
                    options={
                        "ordering": ["-pk"],
                    },
                ),
            ]
        )
    ]
