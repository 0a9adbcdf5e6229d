"""OpenSSH and MinIO on loopback. Each gives a test a folder of its own, with the same few methods."""

import os
import pwd
import shutil
import socket
import ssl
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import botocore.session
import pytest
from botocore.config import Config

from tests.programs import program
from tests.servers import PASSWORD, Server

OLD = 1_700_000_000


class OpenSSH(Server):
    """Its one account, `tester`, is known to it alone. That signs in with `PASSWORD` or a key in `keys`."""

    KEY_TYPES = ("ed25519", "ecdsa", "rsa")

    def __init__(self, sftp_options=""):
        self._sftp_options = sftp_options

    def prepare(self):
        self._sshd = program("sshd", package="openssh-server", folders=["/usr/sbin"])
        self._wrapper = next(Path("/usr/lib").glob("*/libnss_wrapper.so"), None)
        self._wrapper = self._wrapper or program("libnss_wrapper.so", package="libnss-wrapper")
        self.owner = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
        for kind in self.KEY_TYPES:
            self.new_key(f"host-{kind}", "-t", kind, *(["-b", "2048"] if kind == "rsa" else []))
        hashed = subprocess.check_output(["openssl", "passwd", "-6", PASSWORD], text=True).strip()
        ids = f"{self.owner.pw_uid}:{self.owner.pw_gid}"
        (self.folder / "passwd").write_text(f"tester:{hashed}:{ids}::{self.folder}:/bin/sh\n")
        (self.folder / "group").write_text(f"tester:x:{self.owner.pw_gid}:\n")
        (self.folder / "keys").touch()
        (self.folder / "sshd.conf").write_text(
            "".join(f"HostKey {self.folder}/host-{kind}\n" for kind in self.KEY_TYPES)
            + f"ListenAddress 127.0.0.1:{self.port}\nPidFile none\nUsePAM no\nStrictModes no\nLogLevel VERBOSE\n"
            + f"AuthorizedKeysFile {self.folder}/keys\nSubsystem sftp internal-sftp {self._sftp_options}\n"
        )
        self.hand_over(self.folder)

    def hand_over(self, folder):
        for path in (folder, *folder.rglob("*")):
            os.chown(path, self.owner.pw_uid, self.owner.pw_gid, follow_symlinks=False)

    def new_key(self, name, *options, passphrase=""):
        subprocess.run(["ssh-keygen", "-q", "-f", self.folder / name, "-N", passphrase, *options], check=True)
        return (self.folder / name).read_text(), (self.folder / f"{name}.pub").read_text()

    def fingerprint(self, kind="ed25519"):
        """As `ssh-keygen -l` prints it."""
        return subprocess.check_output(["ssh-keygen", "-lf", self.folder / f"host-{kind}.pub"], text=True).strip()

    def command(self):
        return [self._sshd, "-D", "-e", "-f", self.folder / "sshd.conf"]

    def account(self):
        files = {"NSS_WRAPPER_PASSWD": self.folder / "passwd", "NSS_WRAPPER_GROUP": self.folder / "group"}
        user = {} if os.geteuid() else {"user": self.owner.pw_uid, "group": self.owner.pw_gid, "extra_groups": []}
        return {"env": {"LD_PRELOAD": self._wrapper, **files}, **user}

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as connection:
            return connection.recv(4) == b"SSH-"


class SftpFolder:
    package = "sftp"
    _written = 0

    def __init__(self, server):
        self.server, self.root = server, server.folder / uuid.uuid4().hex / "root"
        self.root.mkdir(parents=True)
        self.put("../secret.csv", "id\nsecret\n")
        self.settings = {"host": "127.0.0.1", "port": server.port, "host_key": server.fingerprint().split()[1]}
        self.settings |= {"login": "tester", "password": PASSWORD, "path": str(self.root)}

    def through(self, port):
        return {"port": port}

    def put(self, name, content):
        """Each is newer than the last."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        self._written = self._written + 1
        os.utime(path, (OLD + self._written,) * 2)
        self.server.hand_over(self.root.parent)

    def files(self):
        return {str(path.relative_to(self.root)): path.read_bytes() for path in self.root.rglob("*") if path.is_file()}


class MinIO(Server):
    """It speaks TLS, and has the bucket `exports`. The access key is `tester`, and its secret `PASSWORD`."""

    def prepare(self):
        self._minio = shutil.which("minio", path=f"{os.environ['PATH']}:/opt/minio/bin")
        if not self._minio:
            must = os.environ.get("CI") == "true" and not os.environ.get("WITHOUT_MINIO")
            (pytest.fail if must else pytest.skip)("minio is not installed: see .ci/run")
        shutil.copy(self.folder / "server.crt", self.folder / "public.crt")
        shutil.copy(self.folder / "server.key", self.folder / "private.key")

    def __enter__(self):
        super().__enter__()
        self.client = botocore.session.Session().create_client(
            "s3",
            "us-east-1",
            endpoint_url=f"https://127.0.0.1:{self.port}",
            verify=str(self.folder / "server.crt"),
            aws_access_key_id="tester",
            aws_secret_access_key=PASSWORD,
            config=Config(proxies={}, defaults_mode="legacy", request_checksum_calculation="when_required"),
        )
        self.client.create_bucket(Bucket="exports")
        return self

    def command(self):
        address = f"127.0.0.1:{self.port}"
        return [self._minio, "server", "--address", address, "--certs-dir", self.folder, self.folder / "data"]

    def account(self):
        keys = {"MINIO_ROOT_USER": "tester", "MINIO_ROOT_PASSWORD": PASSWORD}
        return {"env": {"HOME": self.folder, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off", **keys}}

    def answers(self):
        opener = build_opener(
            ProxyHandler({}), HTTPSHandler(context=ssl.create_default_context(cadata=self.certificate))
        )
        with suppress(OSError), opener.open(f"https://127.0.0.1:{self.port}/minio/health/cluster", timeout=5):
            return True


class S3Folder:
    package = "s3"

    def __init__(self, server):
        self.server, self._prefix = server, f"{uuid.uuid4().hex}/root/"
        server.client.put_object(
            Bucket="exports", Key=self._prefix.replace("root/", "secret.csv"), Body=b"id\nsecret\n"
        )
        server.client.put_object(Bucket="exports", Key=self._prefix.replace("root/", "root2.csv"), Body=b"id\nsecret\n")
        self.settings = {"bucket": "exports", "prefix": self._prefix, "ca_certificate": server.certificate}
        self.settings |= {"access_key": "tester", "secret_key": PASSWORD, **self.through(server.port)}

    def through(self, port):
        return {"endpoint": f"https://127.0.0.1:{port}"}

    def put(self, name, content):
        self.server.client.put_object(Bucket="exports", Key=self._prefix + name, Body=content)

    def files(self):
        client = self.server.client
        keys = [
            each["Key"] for each in client.list_objects_v2(Bucket="exports", Prefix=self._prefix).get("Contents", ())
        ]
        return {
            key.removeprefix(self._prefix): client.get_object(Bucket="exports", Key=key)["Body"].read() for key in keys
        }
