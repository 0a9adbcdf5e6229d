from collectorweb import registry
from collectorweb.declarations.fields import Kind
from collectorweb.registry import MenuItem
from lines.components import REGISTRY
from notifications import receivers

REGISTRY.register("notify_target", "notifications.components.NotifyTarget")

registry.menu_items.append(MenuItem("Notifications", "destinations", menu="admin", role="admin"))
registry.choices[Kind.DESTINATION] = "notifications.delivering.destinations_for_lines"
registry.carriers["notification"] = "notifications.delivering.deliver_notification"
registry.dependants.append("notifications.readiness.dependants")
registry.idle_duties.append("notifications.notices.queue_due")
registry.retention_duties.append("notifications.notices.remove_old")

receivers.connect()
