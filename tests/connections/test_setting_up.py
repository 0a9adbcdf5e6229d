"""What an admin meets while filling in a connection's form, against real servers."""

import ipaddress
import json
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from lxml import html

from connections.drivers.ldap_causes import advice_on
from connections.models import Connection
from tests.connections.support import access, chain, ldap_settings, people, read, run, source, sqlite, stored
from tests.pages import Form, words
from tests.servers import PASSWORD, Slapd

BASE = Slapd.BASE
PEM = serialization.Encoding.PEM
UNITS = "".join(
    f"dn: ou={name},{within}\nobjectClass: organizationalUnit\nou: {name}\n\n"
    for name, within in [("south", BASE), ("north", BASE), ("sales", f"ou=north,{BASE}")]
)
REFERENCE = f"""dn: ou=abroad,{BASE}
objectClass: referral
objectClass: extensibleObject
ou: abroad
ref: ldap://127.0.0.1:1/ou=abroad,{BASE}
"""


def issue(name, issuer=None):
    """A certificate and its key. That of "server" is for loopback, and any other is an authority's."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    by, signing = (issuer[0].subject, issuer[1]) if issuer else (subject, key)
    made = x509.CertificateBuilder(by, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    if name == "server":
        made = made.add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
        )
    else:
        made = made.add_extension(x509.BasicConstraints(ca=True, path_length=None), True)
    return made.sign(signing, hashes.SHA256()), key


class IssuedSlapd(Slapd):
    """Its certificate comes from an issuing authority under a root, as in a company."""

    def prepare(self):
        root = issue("root")
        issuing = issue("issuing", root)
        made = {"root": root, "issuing": issuing, "sister": issue("sister", root), "server": issue("server", issuing)}
        self.pem = {name: pair[0].public_bytes(PEM).decode() for name, pair in made.items()}
        self.certificate = self.pem["root"]
        (self.folder / "server.crt").write_text(self.pem["server"] + self.pem["issuing"])
        key = made["server"][1].private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        (self.folder / "server.key").write_bytes(key)
        super().prepare()


@pytest.fixture(scope="module")
def slapd():
    with IssuedSlapd(people(5) + UNITS + REFERENCE) as server:
        yield server


@pytest.fixture
def admin(signed_in):
    return signed_in("admin")


@pytest.mark.parametrize("security", ["ldaps", "starttls"])
def test_the_issuing_authority_is_trusted_as_the_root_is_and_no_other(slapd, security):
    port = slapd.tls_port if security == "ldaps" else slapd.port
    tests = {
        name: access("ldap", **ldap_settings(slapd, port, security=security, ca_certificate=text)).test()[0]
        for name, text in slapd.pem.items()
    }
    assert {name for name, finding in tests.items() if finding.good} == {"root", "issuing", "server"}
    assert "is not trusted" in tests["sister"].message


def test_a_continuation_reference_is_said_on_the_run_or_fails_it(slapd, admin):
    connection = stored("AD", "ldap", **ldap_settings(slapd, page_size=2))
    ignored = run(chain(source("AD_people")))
    assert (ignored.status, len(ignored.output)) == ("succeeded", 5)
    assert words(admin.get(ignored.get_absolute_url())).count("were not read: ldap://127.0.0.1:1/ou=abroad") >= 1
    assert "were not read" in connection.access().test()[1].message

    connection.put_settings(ldap_settings(slapd, references="fail"))
    connection.save()
    failed = run(chain(source("AD_people")))
    assert failed.status == "failed"
    assert "ou=abroad" in failed.error
    assert "set `references` to ignore" in failed.error


def test_a_reference_to_a_part_that_is_read_as_well_is_no_fault(slapd):
    unit = f"dn: ou=abroad,{BASE}\nobjectClass: organizationalUnit\nou: abroad\n\n"
    with Slapd(f"{unit}dn: cn=Ana,ou=abroad,{BASE}\nobjectClass: inetOrgPerson\ncn: Ana\nsn: A\n") as abroad:
        servers = ldap_settings(slapd)["servers"] + ldap_settings(abroad, base_dn=f"OU=Abroad, {BASE}")["servers"]
        trusted = slapd.certificate + abroad.certificate
        both = access("ldap", **ldap_settings(slapd, servers=servers, ca_certificate=trusted, references="fail"))
        assert len(read(both, "C_people")) == 6


def offered(admin, connection, path, typed=None):
    form = Form(admin.get(f"/connections/{connection.pk}/edit/"), "Save")
    answer = form.send(admin, {"choose": json.dumps(path), **(typed or {})}, headers={"X-CSRFToken": "any"})
    return html.fromstring(answer.content).xpath("//button/@value"), words(answer)


def test_containers_are_listed_before_there_is_a_base_dn(slapd, admin):
    connection, path = stored("AD", "ldap", **ldap_settings(slapd)), ["servers", 0, "base_dn"]
    names, said = offered(admin, connection, path, {"settings-servers-0-base_dn": ""})
    assert names == [BASE, f"ou=north,{BASE}", f"ou=sales,ou=north,{BASE}", f"ou=south,{BASE}"]
    assert "has more than these" not in said
    assert "First say how to reach" in offered(admin, connection, path, {"settings-servers-0-host": ""})[1]
    assert "refused the login or password" in offered(admin, connection, path, {"settings-password": "wrong"})[1]


def test_a_list_that_the_server_cuts_short_says_so(admin):
    with Slapd(UNITS, size_limit=2) as limited:
        names, said = offered(admin, stored("AD", "ldap", **ldap_settings(limited)), ["servers", 0, "base_dn"])
    assert (len(names), "has more than these" in said) == (2, True)


def test_tables_are_listed_for_an_item_that_is_still_empty_and_their_queries_run(admin, postgresql):
    for statement in ("SCHEMA sales", 'TABLE sales."Open Orders" AS SELECT 7 AS id', 'VIEW "user" AS SELECT 1 AS id'):
        postgresql.execute(f"CREATE {statement}")
    connection, empty = stored("DB", "sql", url=postgresql.url()), {"settings-tables": "a", "settings-tables-a": "item"}
    assert offered(admin, connection, ["tables", 0, "table"], empty)[0] == ["user", "sales.Open Orders"]
    queries = offered(admin, connection, ["tables", 0, "query"], empty)[0]
    found = [
        read(access("sql", url=postgresql.url(), tables=[{"name": "t", "query": each}]), "C_t") for each in queries
    ]
    assert found == [[{"id": "1"}], [{"id": "7"}]]


@pytest.mark.parametrize(
    "typed",
    [
        {"settings-url": "postgresql://me@db/hr", "settings-password": PASSWORD},
        {"settings-url": f"postgresql://me:{PASSWORD}@db/hr"},
    ],
    ids=["typed", "pasted"],
)
def test_a_password_outlasts_a_wrong_field_unseen(admin, typed):
    wrong = Form(admin.get("/connections/new/sql/"), "Save").send(admin, {"identifier": "1 x", **typed})
    assert PASSWORD not in wrong.text
    Form(wrong, "Save").send(admin, {"identifier": "HR", "name_1": "HR", "connector": "HR"})
    assert Connection.objects.get().readable_settings() == {"url": "postgresql://me@db/hr", "password": PASSWORD}


def test_a_failure_says_what_to_do_and_folds_the_code_away(slapd, admin, tmp_path):
    sqlite(tmp_path / "file", "CREATE TABLE t (id)")
    for connection, advice, code in [
        (stored("A", "ldap", **ldap_settings(slapd, password="wrong")), "Correct them.", "49 invalidCredentials"),
        (stored("B", "folder", path=f"{tmp_path}/gone"), "is mounted.", "ENOENT"),
        (stored("C", "folder", path=f"{tmp_path}/file/x"), "Correct the path.", "ENOTDIR"),
    ]:
        [item] = html.fromstring(admin.post(f"/connections/{connection.pk}/test/").content).xpath("//li")
        assert item.find("b").tail.strip().endswith(advice)
        assert code in item.find("details").text_content()


def test_active_directorys_reason_for_a_refusal_is_put_in_words():
    said = "80090308: LdapErr: DSID-0C090447, comment: AcceptSecurityContext error, data {}, v3839"
    assert "locked out" in advice_on(49, said.format("775"), BASE)
    assert "refused the login or password" in advice_on(49, said.format("52e"), BASE)
