"""What the audit log notes of this app."""

from hashlib import sha256

from collectorweb.audit import AuditKind, Secret
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each
from collectorweb.audit.watching import Watch
from signin.models import ClaimRule, Provider

ROUTES = {
    **each(
        "sign_in second_factor second_factor_reset second_factor_require sign_in_settings sign_in_provider "
        "sign_in_switch sign_in_rule_remove",
        RECORDS_ITSELF,
    ),
    "sign_in_start": NOT_LOGGED,
    **each("audit_log api:audit_export", Noted(AuditKind.EXPORT, "exported the audit log")),
}
COMMANDS = {"verify_audit_log": NOT_LOGGED, "recover_admin": RECORDS_ITSELF}


def _provider_settings(provider: Provider) -> dict[str, object]:
    certificate = provider.ca_certificate
    return {
        "Switched on": provider.enabled,
        "Name": provider.name,
        "Issuer": provider.issuer,
        "Client id": provider.client_id,
        "Client secret": Secret(provider.client_secret) if provider.client_secret else None,
        "Scopes": provider.scopes,
        "Claim for roles": provider.roles_claim,
        "Claim for names": provider.username_claim,
        "Claim for the id in the ledger": provider.employee_id_claim,
        "Trusts unverified mail": provider.trusts_mail,
        "Hours that a sign-in lasts": provider.session_hours,
        "CA certificate": certificate and f"(text with the SHA-256 {sha256(certificate.encode()).hexdigest()[:16]}…)",
    }


Watch(Provider, AuditKind.SETTING, "single sign-on", _provider_settings).start()
Watch(
    ClaimRule, AuditKind.ROLE, "rule of single sign-on", lambda rule: {}, lambda rule: f'"{rule.value}" → {rule.gives}'
).start()
