import html
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags

from lines.components.document import LineFile
from lines.models import Run
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from lines.runs.queue import run_variables
from lines.runs.uploads import store_upload

HR_LINE = """\
format: 1
id: hr
name: People
variables: {site: Paris}
start: people
components:
  - {id: people, type: csv_source, path: hr.csv}
  - {id: diff, type: data_filter, unique: [id]}
transitions:
  - {from: people, to: diff}
"""
MONDAY = b"id,name\n1,Ada\n2,Bob\n3,Cy\n"
TUESDAY = b"id,name\n1,Ada\n2,Robert\n4,Di\n"


def publish(text, author=None):
    line = import_line(LineFile.parse(text.encode()), author).line
    line.refresh_from_db()
    return line


def run_on(line, content, variables=None, **options):
    """Runs a line in this process, on `content` as its hr.csv."""
    line.refresh_from_db()
    if content is not None:
        store_upload(line, "hr.csv", [content])
    values = run_variables(line.published, variables or {})
    run = run_in_foreground(Run(line=line, revision=line.published, variables=values, **options))
    run.refresh_from_db()
    return run


def file(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def text_of(response):
    """What a page says."""
    assert response.status_code == 200
    spaced = re.sub(r"</(td|th|dt|dd)>", " ", response.content.decode())
    return " ".join(html.unescape(strip_tags(spaced)).split())


def download(response):
    assert response.headers["Content-Disposition"].startswith("attachment")
    return b"".join(response.streaming_content)
