"""The wheel, installed outside the checkout, with the packages that it requires and no others."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from http.cookiejar import CookieJar
from importlib.metadata import PathDistribution, distribution
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from django.conf import settings
from packaging.requirements import Requirement

from tests.operations.processes import Installation, eventually
from tests.operations.support import line_text, people
from tests.programs import free_port, program

CHECKOUT = Path(__file__).parents[2]
FOLDERS = ("collectorweb", *settings.PRODUCT_APPS, "templates", "static")
FILES = ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "requirements.txt", ".gitignore")


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in FOLDERS:
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(CHECKOUT / name, source)
    return source


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built from the source archive, so that one is checked too."""
    built = tmp_path_factory.mktemp("built")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", built, source)
    return next(built.glob("*.whl"))


def required_by(package, extras=(), seen=None):
    """Each package that it needs, however indirectly, with the extras that are asked of that."""
    seen = set() if seen is None else seen
    for needed in map(Requirement, package.requires or ()):
        applies = not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in ("", *extras))
        if applies and (key := (needed.name, *needed.extras)) not in seen:
            seen.add(key)
            required_by(distribution(needed.name), needed.extras, seen)
    return seen


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The command in a new environment. The requirements are linked from this one, which needs no network."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (metadata,) = [path for path in zipfile.Path(wheel).iterdir() if path.name.endswith(".dist-info")]
    required = [distribution(name) for name, *_ in required_by(PathDistribution(metadata))]
    for top in {package.locate_file(file.parts[0]) for package in required for file in package.files}:
        if top.name not in ("..", "__pycache__"):
            (packages / top.name).symlink_to(top)
    call(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-index", "--no-compile", wheel)
    return folder / "bin/collectorweb"


@pytest.fixture
def outside(installed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with Installation(tmp_path / "home", [installed]) as installation:
        yield installation


def test_the_wheel_holds_every_file_of_the_product(source, wheel):
    files = {path.relative_to(source).as_posix() for name in FOLDERS for path in (source / name).rglob("*.*")}
    inside = {re.sub("^(?=templates/|static/)", "collectorweb/", name) for name in files if (source / name).is_file()}
    assert inside - contents(wheel) == set()


def test_an_install_from_git_gets_the_same_files(source, wheel, tmp_path):
    git = program("git", package="git"), "-c", "user.name=Test", "-c", "user.email=test@example.org"
    for step in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        call(*git, *step, cwd=source, env={"PATH": os.environ["PATH"]})
    options = "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--wheel-dir", tmp_path
    call(sys.executable, "-m", "pip", "wheel", *options, f"git+{source.as_uri()}")
    assert contents(tmp_path / wheel.name) == contents(wheel)


def test_run_line(outside):
    Path("hr.yaml").write_text(line_text())
    Path("hr.csv").write_text(people("old"))
    assert outside.run_line("hr.yaml")["changes"]["diff"]["new"] == 20
    assert Path("out.csv").read_text("utf-8-sig").split() == people("old").split()


def test_serve_with_the_demo(outside):
    port = free_port()
    server = outside.start("serve", "--demo", "--port", port)
    password = re.search(r"password (\S+)", server.stdout.readline())[1]
    assert any(f":{port}/" in line for line in server.stdout)
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def visit(path, **form):
        with browser.open(f"http://127.0.0.1:{port}{path}", urlencode(form).encode() or None) as answer:
            return answer.read().decode(errors="replace"), answer.url

    def submit(page, path, **form):
        return visit(path, csrfmiddlewaretoken=re.search(r'csrfmiddlewaretoken" value="(\w+)', page)[1], **form)

    inbox, _ = submit(visit("/sign-in/")[0], "/sign-in/", username="admin", password=password)
    assert "Held runs" in inbox
    paths = "/lines/ledger-people/", "/lines/ledger-people/edit/", "/ledger/", "/connections/", "/api/"
    pages = [inbox, *(visit(path)[0] for path in paths)]
    assets = {asset for page in pages for asset in re.findall(r'"(/static/[^"]+\.\w+)"', page)}
    assert len(assets) > 10
    assert all(visit(asset)[0] for asset in assets)

    _, run = submit(inbox, "/lines/ledger-people/run/")
    number = re.search(r"/runs/(\d+)/$", run)[1]
    eventually(lambda: (log := outside.home / f"runs/{number}/log.txt").exists() and "succeeded" in log.read_text())
