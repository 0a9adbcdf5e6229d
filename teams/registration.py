from collectorweb import registry, sight
from collectorweb.registry import MenuItem
from teams import receivers

registry.menu_items.append(MenuItem("Teams", "teams", menu="admin", role="admin"))
registry.menu_items.append(MenuItem("Sensitive attributes", "sensitive", menu="admin", role="admin"))
registry.demo_parts += ["teams.sensitive.demo.load", "teams.demo.load"]
sight.hidden_attribute_finders.append("collectorweb.sensitive.marks.hidden_from")
receivers.connect()
