from lines.components import REGISTRY

REGISTRY.register("ldap_target", "plans.components.ldap.LdapTarget")
