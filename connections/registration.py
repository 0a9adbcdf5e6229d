from collectorweb import registry
from collectorweb.registry import MenuItem

registry.menu_items.append(MenuItem("Connections", "connections", role="admin"))
