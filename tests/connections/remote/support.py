from connections.models import Connection
from tests.connections.support import access, stored


def connect(remote, identifier="R", **settings):
    """Stores the connection, or changes it."""
    if connection := Connection.find(identifier):
        connection.put_settings(remote.settings | settings)
        connection.save()
        return connection
    return stored(identifier, remote.package, **remote.settings | settings)


def finding(remote, **settings):
    """What Test connection says."""
    [found] = access(remote.package, **remote.settings | settings).test()
    assert "Pa55" not in found.message + found.details
    return found


def store(remote, **settings):
    return access(remote.package, **remote.settings | settings).folder(writing=True)


def reading(path, type="csv_source", **settings):
    return {"type": type, "connection": "R", "path": path, **settings}


def writing(path, **settings):
    return {"type": "file_target", "connection": "R", "path": path, **settings}


def ids(done):
    assert done.status == "succeeded", done.error
    return [record["id"] for record in done.output]
