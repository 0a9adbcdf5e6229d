"""Debian's Samba as an Active Directory domain controller, on a loopback address of its own."""

import os
import random
import socket
import subprocess

import pytest

from tests.programs import program
from tests.servers import PASSWORD, DirectoryTools, Server


class Samba(DirectoryTools, Server):
    """A new domain, whose administrator is `LOGIN`. Its ports are fixed, so it needs root."""

    BASE = "DC=corp,DC=example,DC=test"
    ADMIN = LOGIN = "Administrator@corp.example.test"
    tls_port = 636

    def __init__(self):
        if os.geteuid() and os.environ.get("CI") != "true":
            pytest.skip("Samba listens on port 636, which needs root.")
        self.host = "127.{}.{}.{}".format(*random.SystemRandom().sample(range(1, 255), 3))

    def settings(self, **more):
        """Those of an LDAP connection to it."""
        servers = [{"host": self.host, "base_dn": self.BASE}]
        return {
            "servers": servers,
            "login": self.LOGIN,
            "password": PASSWORD,
            "ca_certificate": self.certificate,
        } | more

    def prepare(self):
        self.port = 389
        options = {
            "interfaces": f"{self.host}/8",
            "bind interfaces only": "yes",
            "server services": "ldap",
            "pid directory": self.folder / "run",
            "ncalrpc dir": self.folder / "run/ncalrpc",
            "log file": self.folder / "log",
            "vfs objects": "dfs_samba4 acl_xattr xattr_tdb",
            "tls keyfile": self.folder / "server.key",
            "tls certfile": self.folder / "server.crt",
            "tls cafile": "",
        }
        self._configuration.parent.mkdir()
        (self.folder / "run").mkdir()
        (self.folder / "empty.conf").touch()  # Otherwise the settings of this machine's own Samba are copied.
        command = [
            program("samba-tool", package="samba samba-ad-provision samba-dsdb-modules samba-vfs-modules winbind"),
            *f"domain provision --targetdir={self.folder} --configfile={self.folder}/empty.conf".split(),
            *"--realm=CORP.EXAMPLE.TEST --domain=CORP --server-role=dc --dns-backend=NONE --host-name=dc1".split(),
            *f"--adminpass={PASSWORD} --host-ip={self.host}".split(),
            *(f"--option={name}={value}" for name, value in options.items()),
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        assert not done.returncode, done.stderr

    def command(self):
        return [program("samba", package="samba", folders=["/usr/sbin"]), "-iM", "single", "-s", self._configuration]

    def account(self):
        return {"stdin": subprocess.PIPE}  # It stops when its input ends.

    def answers(self):
        with socket.socket() as probe:
            return not probe.connect_ex((self.host, self.tls_port))

    @property
    def _configuration(self):
        return self.folder / "etc/smb.conf"
