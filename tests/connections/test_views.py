import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from connections import urls
from connections.audit import history_of
from connections.models import Connection, Connector
from connections.preview import preview
from tests.collectorweb.forms.submitting import submitted
from tests.connections.support import access, chain, publish, source, stored

NEW = {"identifier": "Share", "name_1": "Exports", "connector": "Files", "deactivation": 0, "settings-path": "/srv"}
KEEP_DE = {"type": "WhereValue", "table": "HR_people", "column": "id", "operator": "StartsWith", "value": "DE"}


@pytest.fixture
def admin(signed_in):
    return signed_in("admin")


@pytest.fixture
def hr(admin, tmp_path):
    (tmp_path / "people.csv").write_text("id,end\nDE1,2024-02-28\nFR2,<b>\nDE3,\n")
    return stored("HR", "csv", KEEP_DE, {"type": "TransformDate", "column": "end", "added_days": 1}, path=str(tmp_path))


def at(connection, part=""):
    return connection.get_absolute_url() + part


def texts(response, path):
    return [" ".join(each.text_content().split()) for each in lxml.html.fromstring(response.text).xpath(path)]


def test_only_admins_get_in(signed_in, hr):
    others = signed_in("editor", "reviewer")
    for pattern in urls.urlpatterns[0].url_patterns:
        arguments = {name: {"pk": hr.pk, "package": "sql"}[name] for name in pattern.pattern.converters}
        address = reverse(pattern.name, kwargs=arguments)
        assert (others.get(address).status_code, others.post(address).status_code) == (403, 403), address


@pytest.mark.parametrize("package", ["folder", "sftp", "s3", "csv", "excel", "sql", "ldap"])
def test_every_page_opens_for_a_connection_with_no_settings(admin, package):
    connection = stored("Bare", package)
    assert "Settings to finish" in admin.get("/connections/").text
    assert admin.get(f"/connections/new/{package}/").status_code == 200
    for part in ("edit/", "history/", "export/xml/", "export/settings/"):
        assert admin.get(at(connection, part)).status_code == 200
    for part in ("", "tables/", "tables/rows/", "transformations/"):
        assert "settings are incomplete" in admin.get(at(connection, part)).text
    for part in ("test/", "transformations/preview/"):
        assert "settings are incomplete" in admin.post(at(connection, part)).text


def test_creating_and_changing_are_recorded(admin):
    admin.post("/connections/new/folder/", NEW | {"name_16": "Ausfuhr"})
    connection = Connection.objects.get()
    assert (connection.display_names, connection.connector.name) == ({"1": "Exports", "16": "Ausfuhr"}, "Files")
    admin.post(at(connection, "edit/"), dict(submitted(admin.get(at(connection, "edit/")).text, path="/mnt").lists()))
    admin.post(at(connection, "edit/"), NEW | {"identifier": "Other", "settings-path": "/mnt", "name_16": "Ausfuhr"})
    assert [str(entry) for entry in history_of(None)] == [
        "admin changed the connection Share",
        "admin created the connection Share",
        "admin created the connector Files",
    ]
    assert texts(admin.get(at(connection, "history/")), "(//tbody)[1]/tr/*") == ["Path", "/srv", "/mnt"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"identifier": "hr"}, "letter case does not count"),
        ({"identifier": "a_b"}, "a letter followed by"),
        ({"name_1": ""}, "required"),
        ({"deactivation": 3}, "valid choice"),
        ({"settings-path": "srv"}, "whole path"),
    ],
)
def test_a_faulty_form_saves_nothing(admin, hr, change, message):
    assert message in admin.post("/connections/new/folder/", NEW | change).text
    assert (Connection.objects.count(), Connector.objects.count()) == (1, 1)


def test_unsaved_settings_are_tested_and_not_stored(admin, hr, tmp_path):
    form = {"test": 1, "settings-path": str(tmp_path / "gone")}
    assert "No such file or directory" in admin.post(at(hr, "edit/"), form).text
    assert "Correct the marked settings" in admin.post(at(hr, "edit/"), form | {"settings-path": ""}).text
    assert "HR_people: It can be read, and has 2 columns." in texts(admin.post(at(hr, "test/")), "//li")


def test_a_table_is_previewed_as_lines_read_it(admin, hr):
    assert texts(admin.get(at(hr, "tables/")), "//nav[@aria-label='Tables']//a") == ["HR_people"]
    shown = admin.get(at(hr, "tables/rows/?table=HR_people"))
    assert texts(shown, "//tbody/tr/*") == ["2", "DE1", "2024-02-29", "4", "DE3", ""]
    assert "There is no table" in admin.get(at(hr, "tables/rows/?table=HR_nobody")).text


def test_a_preview_reads_only_the_start_and_names_bad_records(admin, hr, tmp_path):
    (tmp_path / "people.csv").write_text("id,end\nDE0,\nDE0,,surplus\n" + "DE1,\nFR1,\n" * 3000)
    shown = admin.get(at(hr, "tables/rows/?table=HR_people"))
    assert "The first 1,000 rows were read, and the transformations keep 501" in shown.text
    assert "1 bad record would fail a run. Line 3: 3 cells" in shown.text
    assert len(texts(shown, "//tbody/tr")) == 20


def test_before_and_after_shows_unsaved_transformations(admin, hr):
    def previewed(**changes):
        form = submitted(admin.get(at(hr, "transformations/")).text, **changes)
        return admin.post(at(hr, "transformations/preview/"), dict(form.lists()))

    shown = previewed(transformations__1__TransformDate__added_days="2")
    assert (texts(shown, "//del"), texts(shown, "//mark")) == (["FR2", "<b>"], ["2024-03-01"])
    [fault] = texts(previewed(transformations__0__WhereValue__value="FR"), "//*[contains(@class, 'alert')]")
    assert fault.startswith('HR_people, line 3: Transformation 2, end: "<b>" is not a date')
    assert "Correct the marked settings" in previewed(transformations__0__WhereValue__column="").text
    assert Connection.objects.get().transformations == hr.transformations


def test_before_and_after_starts_with_the_transformed_columns(tmp_path):
    (tmp_path / "t.csv").write_text("id,a,b\n1,x,y\n")
    merged = access("csv", {"type": "ConcatColumns", "column": "c", "input_columns": ["b"]}, path=str(tmp_path))
    shown = preview(merged, "C_t", transformed_first=True)
    assert (shown.before.columns, shown.after.columns) == (["b", "id", "a"], ["b", "c", "id", "a"])
    assert shown.after.rows[0].cells == [("y", False), ("y", True), ("1", False), ("x", False)]


def test_transformations_are_saved_in_their_order_with_a_warning_for_an_unknown_table(admin, hr):
    page = admin.get(at(hr, "transformations/")).text
    form = submitted(page, transformations=["1", "0"], transformations__0__WhereValue__table="HR_People")
    saved = admin.post(at(hr, "transformations/"), dict(form.lists()), follow=True)
    assert "transformation 2 applies to nothing" in saved.text
    assert Connection.objects.get().transformations == [hr.transformations[1], KEEP_DE | {"table": "HR_People"}]


def test_only_editors_are_granted(admin, hr, signed_in):
    eve, rita = signed_in("editor", name="eve").user, signed_in("reviewer", name="rita").user
    assert texts(admin.get(at(hr)), "//label[@class='form-check-label']") == ["eve"]
    admin.post(at(hr, "editors/"), {"editors": [eve.pk]})
    admin.post(at(hr, "editors/"), {"editors": [rita.pk]})
    assert list(Connection.usable_by(eve)) == [hr]
    assert history_of(None).first().changes == [["Editors", "", "eve"]]
    admin.post(at(hr, "editors/"))
    assert not Connection.usable_by(eve)


def test_what_is_in_use_is_not_deleted(admin, hr):
    publish(chain(source("hr_people"), name="Staff"))
    assert "Staff reads hr_people (published)" in texts(admin.get(at(hr)), "//p")
    assert "cannot be deleted while it is used by Staff" in admin.post(at(hr, "delete/"), follow=True).text
    delete_connector = reverse("connector_delete", args=[hr.connector_id])
    assert "has connections" in admin.post(delete_connector, follow=True).text
    publish(chain({"type": "csv_source", "path": "a.csv"}))
    admin.post(at(hr, "delete/"))
    admin.post(delete_connector)
    assert not Connector.objects.exists()
    assert texts(admin.get("/connections/history/"), "//section//h2")[:2] == [
        "admin deleted the connector System",
        "admin deleted the connection HR",
    ]


def test_a_connector_is_made_and_renamed(admin):
    admin.post("/connections/connectors/new/", {"identifier": "AD", "name_1": "Directory"})
    admin.post(reverse("connector", args=[Connector.objects.get().pk]), {"name_1": "Domain", "name_2": "Domaine"})
    assert list(Connector.objects.values_list("identifier", "display_names")) == [
        ("AD", {"1": "Domain", "2": "Domaine"})
    ]


def test_an_export_is_imported_in_the_browser(admin, hr):
    files = {
        name: SimpleUploadedFile("file", admin.get(at(hr, f"export/{kind}/")).content)
        for name, kind in (("configuration", "xml"), ("settings", "settings"))
    }
    Connection.objects.all().delete()
    assert texts(admin.post("/connections/import/", files), "//main//ul/li") == ["Created HR (CSV)."]
    assert list(Connection.objects.values_list("settings", "transformations")) == [(hr.settings, hr.transformations)]
    refused = admin.post("/connections/import/", {"configuration": SimpleUploadedFile("a.xml", b"<a>")})
    assert "The file is not XML" in refused.text
