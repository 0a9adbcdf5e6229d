from collectorweb import registry
from lines.components import REGISTRY
from plans import receivers

REGISTRY.register("ldap_target", "plans.components.ldap.LdapTarget")
REGISTRY.register("scim_target", "plans.components.scim.ScimTarget")
REGISTRY.register("http_target", "plans.components.http.HttpTarget")

registry.run_preparations.append("plans.planning.preparing.prepare")
registry.dependants.append("plans.readiness.dependants")
registry.uses.append("plans.readiness.uses")
registry.idle_duties.append("plans.applying.queue.queue_due")
registry.retention_duties.append("plans.upkeep.remove_old")
registry.restore_duties.append("plans.upkeep.after_restore")
receivers.connect()
