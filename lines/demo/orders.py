"""Made-up purchase orders in a SQLite database. New ones go to the warehouse, and changed ones to a file."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from connections.audit import audited
from connections.exchange.importing import connector_named
from connections.models import Connection, Deactivation
from lines.components.document import LineFile
from lines.models import Run
from lines.models.stored import in_home
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line

LINE = b"""
format: 1
id: purchase-orders
name: Purchase orders
description: >-
  Made-up orders from a sales database. A new order goes to the warehouse's pick list, and one whose quantity has
  changed goes to a file of amendments. A new price alone is no change.
start: orders
components:
  - id: orders
    type: connection_source
    name: Sales orders
    connection: Sales
    table: Sales_orders
    attributes:
      - {name: QUANTITY, type: Number}
      - {name: TOTAL_PRICE, type: Number}
      - {name: DUE, type: Date}
  - id: diff
    type: data_filter
    name: What is new or changed
    unique: [PURCHASE_ORDER_NUMBER]
    watched: [QUANTITY]
    carried: [CUSTOMER_ID, ITEM]
    annotate: true
  - id: new-orders
    type: connection_target
    name: Process new POs
    connection: Warehouse
    table: Warehouse_picks
    keys: [PURCHASE_ORDER_NUMBER]
    columns:
      - {attribute: PURCHASE_ORDER_NUMBER, column: order_number}
      - {attribute: ITEM, column: item}
      - {attribute: QUANTITY, column: quantity}
      - {attribute: DUE, column: due}
  - id: updated-orders
    type: connection_target
    name: Process updated POs
    connection: Amendments
    table: Amendments_orders
    keys: [PURCHASE_ORDER_NUMBER]
    columns:
      - {attribute: PURCHASE_ORDER_NUMBER, column: Order}
      - {attribute: CUSTOMER_ID, column: Customer}
      - {attribute: previous_QUANTITY, column: Old quantity}
      - {attribute: QUANTITY, column: New quantity}
transitions:
  - {from: orders, to: diff}
  - {from: diff, to: new-orders, carries: new}
  - {from: diff, to: updated-orders, carries: changed}
"""

_PRICES = {"Desk lamp": 34, "Office chair": 189, "Monitor arm": 72, "Whiteboard": 95, "Filing cabinet": 140}
_ORDERS = """CREATE TABLE PURCHASE_ORDERS (
    PURCHASE_ORDER_NUMBER TEXT PRIMARY KEY, CUSTOMER_ID TEXT, ITEM TEXT, QUANTITY INTEGER, TOTAL_PRICE REAL,
    DUE DATE, STATUS TEXT
)"""
_PICKS = "CREATE TABLE picks (order_number TEXT PRIMARY KEY, item TEXT, quantity INTEGER, due DATE)"


def load() -> None:
    # An admin's own connection of such a name must not be read, nor get made-up orders.
    if any(map(Connection.find, ("Sales", "Warehouse", "Amendments"))):
        return
    folder = in_home("demo/orders")
    folder.mkdir(parents=True, exist_ok=True)
    sales, warehouse = folder / "sales.db", folder / "warehouse.db"
    _execute(sales, "DROP TABLE IF EXISTS PURCHASE_ORDERS", _ORDERS, *map(_order, range(1001, 1041)))
    _execute(warehouse, "DROP TABLE IF EXISTS picks", _PICKS)
    _connect_all(folder)
    revision = import_line(LineFile.parse(LINE), None)
    run_in_foreground(Run(line=revision.line, revision=revision))
    _execute(
        sales,
        *map(_order, range(1041, 1047)),
        "UPDATE PURCHASE_ORDERS SET TOTAL_PRICE = TOTAL_PRICE / QUANTITY * (QUANTITY + 5), QUANTITY = QUANTITY + 5"
        " WHERE PURCHASE_ORDER_NUMBER IN ('PO-1004', 'PO-1016', 'PO-1029')",
        "UPDATE PURCHASE_ORDERS SET TOTAL_PRICE = round(TOTAL_PRICE * 0.9, 2) WHERE ITEM = 'Whiteboard'",
    )
    run_in_foreground(Run(line=revision.line, revision=revision))


def _connect_all(folder: Path) -> None:
    confirmed = {"type": "WhereValue", "column": "STATUS", "operator": "NotEquals", "value": "quote"}
    packing_time = {"type": "TransformDate", "column": "DUE", "added_days": -2}
    orders = {"name": "orders", "query": "SELECT * FROM PURCHASE_ORDERS ORDER BY PURCHASE_ORDER_NUMBER"}
    sales = Connection(
        identifier="Sales",
        package="sql",
        deactivation=Deactivation.FULFILL,
        transformations=[step | {"table": "Sales_orders"} for step in (confirmed, packing_time)],
    )
    _connect(sales, "Sales database", {"url": f"sqlite:///{folder}/sales.db", "tables": [orders]})
    picks = {"url": f"sqlite:///{folder}/warehouse.db", "tables": [{"name": "picks", "table": "picks"}]}
    _connect(Connection(identifier="Warehouse", package="sql"), "Warehouse pick list", picks)
    _connect(Connection(identifier="Amendments", package="csv"), "Amended orders", {"path": str(folder)})


def _connect(connection: Connection, name: str, settings: dict[str, Any]) -> None:
    with audited(connection, None):
        connection.connector = connector_named("Ordering", None)
        connection.display_names = {"1": name}
        connection.put_settings(settings)
        connection.save()


def _order(number: int) -> str:
    chance = random.Random(number)
    item, quantity = chance.choice(list(_PRICES)), chance.randint(1, 24)
    due, status = f"2024-05-{chance.randint(1, 28):02}", "quote" if number % 9 == 0 else "confirmed"
    values = f"PO-{number}", f"C{chance.randint(100, 112)}", item, quantity, quantity * _PRICES[item], due, status
    return f"INSERT INTO PURCHASE_ORDERS VALUES {values}"


def _execute(path: Path, *statements: str) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        for statement in statements:
            database.execute(statement)
