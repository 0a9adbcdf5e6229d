from collectorweb import registry, sight
from collectorweb.registry import LineTab, MenuItem

registry.menu_items.append(MenuItem("Status", "status", menu="admin", role="admin"))
registry.inbox_sections.append("operations/schedules/inbox_panel.html")
registry.line_tabs.append(LineTab("Schedules", "line_schedules"))
registry.line_panels.append("operations/schedules/line_panel.html")
sight.unbounded_paths.add("/health/")
registry.dependants.append("operations.readiness.dependants")
# A backup of version 0.1.0 has this model under its name of then.
registry.models_left_out_of_backups |= {"operations.workercluster", "lines.workercluster"}
