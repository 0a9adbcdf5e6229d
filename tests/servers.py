"""Debian's PostgreSQL, MariaDB and OpenLDAP servers, started on loopback for a test, by root or by a plain user."""

import ipaddress
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.programs import free_port, program

PASSWORD = "s3cret-Pa55"


def certificate(name="127.0.0.1"):
    """A self-signed certificate for an address, and its key, both as PEM text."""
    key = ec.generate_private_key(ec.SECP256R1())
    # Of several trusted certificates with one subject, OpenSSL tries only the first.
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"Test server {uuid.uuid4()}")])
    now = datetime.now(UTC)
    made = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(name))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return made.public_bytes(pem).decode(), private.decode()


class Server:
    """A context manager. `stop` and `start` may be called in between."""

    host = "127.0.0.1"
    stop_signal = signal.SIGKILL

    def __enter__(self):
        # pytest's own folders are closed to the account that a server runs as.
        self.folder = Path(tempfile.mkdtemp(prefix="collectorweb-server-"))
        self.port = free_port()
        self.process = None
        self.certificate, key = certificate(self.host)
        (self.folder / "server.crt").write_text(self.certificate)
        (self.folder / "server.key").write_text(key)
        (self.folder / "server.key").chmod(0o600)
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log, cwd=self.folder, **self.account())
        deadline = time.monotonic() + 60
        while not self.answers():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            assert time.monotonic() < deadline, "The server did not start."
            time.sleep(0.02)

    def stop(self):
        """Ends the server at once, as a crash would."""
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def account(self):
        return {}


class PostgreSQL(Server):
    """A cluster with the superuser `tester`, whose password is `PASSWORD`. It offers TLS."""

    stop_signal = signal.SIGQUIT

    def url(self, database="postgres"):
        return f"postgresql://tester:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, parameters=None, database="postgres"):
        """Commits a statement, and gives its rows if it has any."""
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def account(self):
        # PostgreSQL refuses to run as root.
        if os.geteuid():
            return {}
        nobody = pwd.getpwnam("nobody")
        return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def prepare(self):
        (self.folder / "password").write_text(PASSWORD)
        if account := self.account():
            for path in (self.folder, *self.folder.iterdir()):
                os.chown(path, account["user"], account["group"])
        options = "-D data -U tester --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync".split()
        subprocess.run([_postgresql("initdb"), *options], check=True, capture_output=True, cwd=self.folder, **account)

    def command(self):
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": "off",
            "ssl": "on",
            "ssl_cert_file": self.folder / "server.crt",
            "ssl_key_file": self.folder / "server.key",
        }
        return [_postgresql("postgres"), "-D", "data", *(f"--{name}={value}" for name, value in settings.items())]

    def answers(self):
        return not subprocess.run([_postgresql("pg_isready"), "-qh", "127.0.0.1", "-p", str(self.port)]).returncode


def _postgresql(name):
    return program(name, package="postgresql", folders=sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))


class MariaDB(Server):
    """A server with the database `main`, and `tester`, who may do anything. Its clock is not on UTC, and it is lax."""

    def url(self, database="main"):
        return f"mysql://tester:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def connect(self, **options):
        import pymysql

        login = {"user": "tester", "password": PASSWORD, "database": "main", "ssl_disabled": True}
        return pymysql.connect(host="127.0.0.1", port=self.port, **login, **options)

    def execute(self, statement):
        """Commits a statement, and gives its rows if it has any."""
        with self.connect(autocommit=True) as connection, connection.cursor() as cursor:
            cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else None

    def prepare(self):
        (self.folder / "start.sql").write_text(
            "CREATE DATABASE IF NOT EXISTS main CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO tester@'127.0.0.1' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;\n"
        )
        install = [program("mariadb-install-db", package="mariadb-server"), *self._options(), "--skip-test-db"]
        subprocess.run(install, check=True, capture_output=True)

    def command(self):
        return [
            program("mariadbd", package="mariadb-server", folders=["/usr/sbin"]),
            *self._options(),
            *f"--bind-address=127.0.0.1 --port={self.port} --socket={self.folder}/socket".split(),
            *f"--init-file={self.folder}/start.sql --default-time-zone=+05:30 --sql-mode=".split(),
        ]

    def answers(self):
        import pymysql

        with suppress(pymysql.OperationalError):
            return self.execute("SELECT 1")
        return False

    def _options(self):
        quick = "--innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0 --skip-name-resolve".split()
        return [
            "--no-defaults",
            f"--datadir={self.folder}/data",
            f"--user={pwd.getpwuid(os.geteuid()).pw_name}",
            *quick,
        ]


class Slapd(Server):
    """A directory under `BASE` that holds `entries` (LDIF). `LOGIN` reads it with `PASSWORD`; nobody else does.

    It speaks LDAP with StartTLS on `port`, and LDAPS on `tls_port`. `size_limit` counts at the next start.
    """

    BASE = "dc=example,dc=com"
    LOGIN = f"cn=reader,{BASE}"

    def __init__(self, entries="", size_limit="unlimited"):
        self.entries = entries
        self.size_limit = size_limit
        self.tls_port = free_port()

    def prepare(self):
        (self.folder / "data").mkdir()
        top = (
            f"dn: {self.BASE}\nobjectClass: domain\ndc: example\n\n"
            f"dn: {self.LOGIN}\nobjectClass: person\ncn: reader\nsn: reader\nuserPassword: {PASSWORD}\n\n"
        )
        command = [_openldap("slapadd"), "-q", "-f", self._configuration()]
        subprocess.run(command, input=top + self.entries, text=True, check=True)

    def command(self):
        urls = f"ldap://127.0.0.1:{self.port} ldaps://127.0.0.1:{self.tls_port}"
        return [_openldap("slapd"), "-d", "0", "-f", self._configuration(), "-h", urls]

    def answers(self):
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", self.tls_port))

    def _configuration(self):
        lines = [
            "attributeoptions range=",  # Lets an entry hold the parts in which Active Directory gives a long list.
            *(f"include /etc/ldap/schema/{name}.schema" for name in ("core", "cosine", "inetorgperson", "nis")),
            "modulepath /usr/lib/ldap",
            "moduleload back_mdb",
            f"TLSCertificateFile {self.folder}/server.crt",
            f"TLSCertificateKeyFile {self.folder}/server.key",
            f"sizelimit {self.size_limit}",
            "database mdb",
            "maxsize 200000000",
            f'suffix "{self.BASE}"',
            f"directory {self.folder}/data",
            *self._of_database(),
            "access to * by users read by anonymous auth",
        ]
        path = self.folder / "slapd.conf"
        path.write_text("\n".join(lines) + "\n")
        return path

    def _of_database(self):
        return []


class DirectoryTools:
    """OpenLDAP's command-line tools, signed in to a test server as its `ADMIN`."""

    def tool(self, name, *arguments, given=""):
        """Runs ldapsearch, ldapmodify or the like, and gives what it prints."""
        url = f"ldaps://{self.host}:{self.tls_port}"
        command = [program(name, package="ldap-utils"), "-xH", url, "-D", self.ADMIN, "-w", PASSWORD, *arguments]
        environment = os.environ | {"LDAPTLS_CACERT": str(self.folder / "server.crt")}
        done = subprocess.run(command, input=given, text=True, capture_output=True, env=environment)
        assert not done.returncode, done.stderr
        return done.stdout

    def change(self, ldif):
        """A record without a `changetype` is added."""
        self.tool("ldapmodify", "-a", given=ldif)

    def new_unit(self):
        dn = f"ou=t{uuid.uuid4().hex[:8]},{self.BASE}"
        self.change(f"dn: {dn}\nobjectClass: organizationalUnit\n")
        return dn


class WritableSlapd(DirectoryTools, Slapd):
    """`LOGIN` may write everything, unless `rules` (lines of slapd.conf) say otherwise. It has the ppolicy overlay.

    Only with `durable` does it wait for the disk, as a real server does.
    """

    ADMIN = f"cn=admin,{Slapd.BASE}"

    def __init__(self, entries="", rules=(), durable=False):
        super().__init__(entries)
        self.rules = rules
        self.durable = durable

    def settings(self, **more):
        """Those of an LDAP connection to it."""
        servers = [{"host": self.host, "port": self.tls_port, "base_dn": self.BASE}]
        login = {"login": self.LOGIN, "password": PASSWORD, "ca_certificate": self.certificate}
        return {"servers": servers, **login, **more}

    def _of_database(self):
        return [
            f'rootdn "{self.ADMIN}"',
            f"rootpw {PASSWORD}",
            *([] if self.durable else ["dbnosync"]),
            "index objectClass,entryUUID eq",
            "moduleload ppolicy",
            "overlay ppolicy",
            *self.rules,
            f'access to * by dn.exact="{self.LOGIN}" write by * break',
        ]


def _openldap(name):
    return program(name, package="slapd", folders=["/usr/sbin"])


@contextmanager
def silent_server():
    """Gives a port that takes connections and never says a word."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@contextmanager
def relay(port, after_bytes, then, most_sent=2**62):
    """Gives a port that leads to `port`, and calls `then` once a connection's answers pass `after_bytes`.

    Nothing after that point gets through, so a read is cut at a known place however fast the server is.
    `most_sent` does the same for what the client sends.
    """

    def carry(source, sink, limit):
        with suppress(OSError):
            while limit > 0 and (data := source.recv(min(limit, 65536))):
                sink.sendall(data)
                limit -= len(data)
            if limit <= 0:
                then()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def serve(client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", port)) as server:
            threading.Thread(target=carry, args=(client, server, most_sent), daemon=True).start()
            carry(server, client, after_bytes)

    def accept(listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)
