from collectorweb import registry
from collectorweb.registry import MenuItem

registry.menu_items.append(MenuItem("Audit log", "audit_log", menu="admin", role="admin"))
