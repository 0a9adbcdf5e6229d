from collectorweb import registry
from collectorweb.registry import MenuItem
from teams import receivers

registry.menu_items.append(MenuItem("Teams", "teams", menu="admin", role="admin"))
registry.demo_parts.append("teams.demo.load")
receivers.connect()
