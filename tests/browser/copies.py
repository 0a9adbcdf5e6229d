"""One server with a line for each test of a module."""

from tests.browser.site import Site
from tests.lines.editor.support import HR_LINE


def copies_of_a_line(folder, count, records, *options):
    """Yields a server, and the ids of its lines. `options` are those of `serve`."""
    names = [f"hr{number}" for number in range(count)]
    with Site(folder / "home", *options) as site:
        for name in names:
            (folder / f"{name}.yaml").write_text(HR_LINE.replace("id: hr", f"id: {name}"))
            (site.home / "uploads" / name).mkdir(parents=True)
            (site.home / "uploads" / name / "hr.csv").write_bytes(records)
        site.manage("import_line", *folder.glob("*.yaml"))
        yield site, names
