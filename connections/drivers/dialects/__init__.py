"""What differs from one database product to the next, with one module for each."""

from pkgutil import resolve_name

from connections.drivers.dialects.base import Dialect

_BY_PRODUCT = {
    "sqlite": "sqlite:Sqlite",
    "postgresql": "postgresql:PostgreSql",
    "mysql": "mysql:MySql",
    "mariadb": "mysql:MySql",
    "mssql": "sql_server:SqlServer",
    "oracle": "oracle:Oracle",
}


def dialect_of(product: str) -> type[Dialect]:
    """Takes SQLAlchemy's name for a product. Only that one's libraries are imported."""
    found: type[Dialect] = resolve_name(f"{__name__}.{_BY_PRODUCT[product]}") if product in _BY_PRODUCT else Dialect
    return found
