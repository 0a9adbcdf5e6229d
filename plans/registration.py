from collectorweb import registry
from collectorweb.registry import LineTab, MenuItem
from lines.components import REGISTRY
from plans import receivers

REGISTRY.register("ldap_target", "plans.components.ldap.LdapTarget")
REGISTRY.register("scim_target", "plans.components.scim.ScimTarget")
REGISTRY.register("http_target", "plans.components.http.HttpTarget")

registry.menu_items.append(MenuItem("Plans", "plans", shown_if="plans.reports.presence.any_plans"))
registry.line_tabs.append(LineTab("Plans", "line_plans", shown_if="plans.reports.presence.line_has_plans"))
registry.inbox_sections.append("plans/inbox_panel.html")
registry.run_panels.append("plans/run_panel.html")
registry.history_panels.append("plans/history_panel.html")
registry.ledger_panels.append("plans/ledger_panel.html")
registry.starter_packages.append("plans.starters")
registry.demo_parts.append("plans.demo.load")

registry.run_preparations.append("plans.planning.preparing.prepare")
registry.dependants.append("plans.readiness.dependants")
registry.uses.append("plans.readiness.uses")
registry.idle_duties.append("plans.queue.queue_due")
registry.retention_duties.append("plans.upkeep.remove_old")
registry.restore_duties.append("plans.upkeep.after_restore")
receivers.connect()
