from collectorweb import registry
from collectorweb.accounts.ending import end_access_on_deactivation
from collectorweb.registry import MenuItem

registry.menu_items.append(MenuItem("Users", "users", menu="admin", role="admin"))
registry.models_left_out_of_backups |= {"auth.permission", "auth.group_permissions", "auth.user_user_permissions"}
registry.models_left_out_of_backups.add("collectorweb.submission")
registry.retention_duties.append("collectorweb.audit.chain.remove_old")
registry.restore_duties.append("collectorweb.audit.chain.note_restore")
end_access_on_deactivation()
