from lines.demo.orders import load
from lines.models import Run
from tests.connections.support import sqlite


def test_new_and_changed_orders_go_to_different_targets(installed):
    load()
    second, first = Run.objects.all()
    assert first.summary()["changes"]["diff"]["new"] == 36
    assert second.summary()["changes"]["diff"] == {"new": 5, "changed": 3, "deleted": 0, "unchanged": 33}
    folder = installed / "demo/orders"
    assert sqlite(folder / "warehouse.db", "SELECT count(*), max(order_number) FROM picks") == [(41, "PO-1046")]
    _, *amended = (line.split(",") for line in (folder / "orders.csv").read_text().splitlines())
    assert [(order, int(new) - int(old)) for order, _, old, new in amended] == [
        ("PO-1004", 5),
        ("PO-1016", 5),
        ("PO-1029", 5),
    ]
