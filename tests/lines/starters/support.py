"""Uses starters as a person does, through their pages, and reads the ledger that they fill."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import resolve

from lines.components.document import definition_of
from lines.models import Run
from lines.runs.checking import check
from lines.runs.claim import claim
from lines.runs.execution import Execution
from lines.runs.host import StoredHost
from lines.starters.catalogue import find_starter
from tests.connections.support import stored
from tests.ledger.support import rows_of
from tests.pages import Form, words

STARTERS = "/new-line/starters/"


def connect(starter, identifier, **settings):
    """A connection with the starter's tables."""
    needed = find_starter(starter).about.connection
    return stored(identifier, needed.package, **{"tables": needed.tables, **needed.settings, **settings})


def execute(run):
    assert claim(run)
    Execution(run).carry_out()
    run.refresh_from_db()
    return run


def create_and_run(client, page, typed=None):
    answer = Form(page, "Create and run").send(client, typed)
    assert answer.status_code == 302, words(answer)
    return execute(Run.objects.get(pk=resolve(answer.url).kwargs["pk"]))


def start(client, starter, **typed):
    run = create_and_run(client, client.get(f"{STARTERS}{starter}/"), typed)
    assert run.status == "succeeded", run.error
    return run


def problems(run):
    """What the line's page and the editor would mark, given the present inputs."""
    revision = run.revision
    return check(definition_of(revision.document), StoredHost(run.line_id, revision.author)).problems


def again(run, content=None):
    """The line's next run, on a new file if there is one."""
    if content is not None:
        (run.line.uploads / run.variables["input"]).write_text(content)
    return execute(Run.objects.create(line=run.line, revision=run.revision, variables=run.variables))


def columns_page(client, starter, content, name="export.csv"):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return client.post(f"{STARTERS}{starter}/", {"file": file}, follow=True)


def load_file(client, starter, content, typed=None, name="export.csv"):
    run = create_and_run(client, columns_page(client, starter, content, name), typed)
    assert run.status == "succeeded", run.error
    return run


def changes(run):
    """Those that there are, such as {"account changed": 1}."""
    return {
        f"{path.removeprefix('ledger/')} {kind}": count
        for path, counts in run.summary()["changes"].items()
        for kind, count in counts.items()
        if count and kind != "unchanged"
    }


def access():
    """For each group or permission, the logins that have it by any path."""
    found = {}
    for name, login in rows_of("SELECT name, login FROM access ORDER BY login"):
        found.setdefault(name, []).append(login)
    return found


def accounts(*columns):
    return {login: tuple(rest) for login, *rest in rows_of(f"SELECT login, {', '.join(columns)} FROM accounts")}


def lost_references():
    return rows_of("SELECT member FROM memberships WHERE member_kind IS NULL")
