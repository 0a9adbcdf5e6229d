from collectorweb import registry
from collectorweb.registry import MenuItem

registry.menu_items.append(MenuItem("Set-up as files", "set_up", menu="admin", role="admin"))
