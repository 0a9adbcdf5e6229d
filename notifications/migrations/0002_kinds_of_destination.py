from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="destination",
            name="kind",
            field=models.CharField(
                choices=[
                    ("mail", "Mail"),
                    ("slack", "Slack"),
                    ("teams", "Teams"),
                    ("webhook", "Webhook"),
                    ("apprise", "Apprise URL"),
                ],
                default="apprise",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="destination",
            name="settings",
            field=models.JSONField(default=dict),
        ),
    ]
