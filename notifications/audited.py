"""What the audit log notes of destinations."""

from collectorweb.audit import AuditKind, Secret
from collectorweb.audit.routes import RECORDS_ITSELF, Noted, each
from collectorweb.audit.watching import Watch
from collectorweb.keys import WrongKey
from notifications.models import Destination

ROUTES = {
    **each("destination_new destination destination_delete api:destinations api:destination", RECORDS_ITSELF),
    **each("destination_test api:destination_test", Noted(AuditKind.OPERATION, "sent a test to the destination")),
}


def _settings(destination: Destination) -> dict[str, object]:
    try:
        secrets = destination.opened_secrets()
    except WrongKey:
        secrets = {}
    return {
        "Name": destination.name,
        "Kind": destination.get_kind_display(),
        "Service": destination.service,
        **{_label(name): value for name, value in destination.settings.items()},
        **{_label(name): Secret(value) for name, value in secrets.items() if value},
        "Topics": destination.topic_labels,
        "Lines": "all" if destination.all_lines else {line.id for line in destination.lines.all()},
        "Open to targets": destination.open_to_targets,
    }


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


Watch(Destination, AuditKind.SETTING, "destination", _settings).start()
