"""A run's changes are put in an order that the database's foreign keys allow, whatever the order of its targets."""

import pytest

from connections.access import write_together
from connections.errors import AccessError
from connections.tables import Change


def together(database, *changes):
    """Each change is its table, its operation, its headings and its rows."""
    connection = database.tables(*{table for table, *_ in changes})
    write_together(
        [
            connection.prepare_write(
                f"C_{table}", Change(operation, headings.split(), () if operation == "replace" else ["id"], rows)
            )
            for table, operation, headings, *rows in changes
        ]
    )


def firm(server, on_delete="", key="integer"):
    server(
        f"CREATE TABLE units (id {key} PRIMARY KEY, name varchar(9) UNIQUE)",
        f"CREATE TABLE staff (id integer PRIMARY KEY, unit {key}, note text, "
        f"FOREIGN KEY (unit) REFERENCES units (id) {on_delete})",
        "INSERT INTO units VALUES ('7', 'Sales'), ('8', 'Empty')",
        "INSERT INTO staff VALUES (1, '7', 'kept')",
    )


def test_parents_are_written_before_their_children_and_deleted_after_them(server):
    firm(server)
    together(
        server,
        ("staff", "upsert", "id unit", ("2", "9")),
        ("units", "upsert", "id name", ("9", "Sales")),
        ("units", "delete", "id", ("7",)),
        ("staff", "delete", "id", ("1",)),
    )
    assert (server.rows("units"), server.rows("staff")) == ([(8, "Empty"), (9, "Sales")], [(2, 9, None)])


def test_tables_that_refer_to_each_other_are_replaced(server):
    firm(server)
    together(server, ("staff", "replace", "id unit", ("2", "9")), ("units", "replace", "id name", ("9", "Sales")))
    assert (server.rows("units"), server.rows("staff")) == ([(9, "Sales")], [(2, 9, None)])


@pytest.mark.parametrize("on_delete", ["", "ON DELETE CASCADE"])
def test_a_parent_goes_once_its_children_have_moved(server, on_delete):
    firm(server, on_delete)
    together(
        server,
        ("units", "delete", "id", ("7",), ("8",)),
        ("units", "upsert", "id name", ("9", "Empty")),
        ("staff", "update", "id unit", ("1", "9")),
    )
    assert (server.rows("units"), server.rows("staff")) == ([(9, "Empty")], [(1, 9, "kept")])


@pytest.mark.parametrize("on_delete", ["", "ON DELETE CASCADE"])
def test_a_parent_whose_key_is_spelt_anew_keeps_its_children(server, on_delete):
    firm(server, on_delete)
    together(server, ("units", "delete", "id", ("007",), ("8",)), ("units", "upsert", "id name", ("7", "Selling")))
    assert (server.rows("units"), server.rows("staff")) == ([(7, "Selling")], [(1, 7, "kept")])


def test_a_parent_that_stays_gets_the_new_spelling(maria):
    firm(maria, "ON DELETE CASCADE ON UPDATE CASCADE", "varchar(9)")
    maria("UPDATE units SET id = 'hr' WHERE id = '7'")
    together(maria, ("units", "delete", "id", ("hr",)), ("units", "upsert", "id name", ("HR", "Sales")))
    assert maria.rows("staff") == [(1, "HR", "kept")]


def test_a_parent_that_is_still_needed_fails_everything(server):
    firm(server)
    with pytest.raises(AccessError, match="A row would refer to one that is not there"):
        together(server, ("units", "delete", "id", ("7",), ("8",)), ("staff", "upsert", "id unit", ("2", "7")))
    assert (len(server.rows("units")), len(server.rows("staff"))) == (2, 1)


def test_managers_come_before_their_staff_and_go_after_them(server):
    server("CREATE TABLE staff (id integer PRIMARY KEY, boss integer, FOREIGN KEY (boss) REFERENCES staff (id))")
    together(server, ("staff", "upsert", "id boss", ("4", "3"), ("3", "2"), ("2", "1"), ("1", "1")))
    together(
        server,
        ("staff", "delete", "id", ("2",), ("3",)),
        ("staff", "upsert", "id boss", ("4", "5"), ("5", "1")),
    )
    assert server.rows("staff") == [(1, 1), (4, 5), (5, 1)]


def test_a_circle_of_deferrable_keys_is_written(postgres):
    postgres(
        "CREATE TABLE units (id integer PRIMARY KEY, head integer)",
        "CREATE TABLE staff (id integer PRIMARY KEY, unit integer REFERENCES units DEFERRABLE)",
        "ALTER TABLE units ADD FOREIGN KEY (head) REFERENCES staff DEFERRABLE",
    )
    together(postgres, ("staff", "upsert", "id unit", ("1", "7")), ("units", "upsert", "id head", ("7", "1")))
    assert (postgres.rows("units"), postgres.rows("staff")) == ([(7, 1)], [(1, 7)])
