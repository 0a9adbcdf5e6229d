from collectorweb import registry
from collectorweb.accounts import people
from collectorweb.registry import MenuItem

registry.menu_items.append(MenuItem("Signing in", "sign_in_settings", menu="admin", role="admin"))
registry.menu_items.append(MenuItem("Audit log", "audit_log", menu="admin", role="admin"))
people.finders.append("signin.oidc.accounts.provided_for")
people.unlockers.append("signin.factors.codes.unlock")
