import pytest

from tests.connections.remote.servers import MinIO, OpenSSH, S3Folder, SftpFolder


@pytest.fixture(scope="session")
def sshd():
    with OpenSSH() as server:
        yield server


@pytest.fixture(scope="session")
def minio():
    with MinIO() as server:
        yield server


@pytest.fixture
def sftp(sshd):
    return SftpFolder(sshd)


@pytest.fixture
def s3(minio):
    return S3Folder(minio)


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.slow) for name in ("sftp", "s3")])
def remote(request):
    return request.getfixturevalue(request.param)
