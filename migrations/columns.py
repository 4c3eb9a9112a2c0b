"""Shorthand for revisions. Released revisions depend on it, so it only ever gains functions."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from geoalchemy2 import Geometry

TIME = sa.DateTime(timezone=True)


def table(name: str, *parts: Any) -> None:
    op.create_table(name, *parts, schema="firesift")


def index(table_name: str, *columns: str, using: str = "btree") -> None:
    name = "_".join([table_name, *columns])
    op.create_index(name, table_name, list(columns), schema="firesift", postgresql_using=using)


def serial(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, sa.Identity(), primary_key=True)


def key(name: str, kind: Any, *parts: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *parts, primary_key=True, autoincrement=False)


def required(name: str, kind: Any, *parts: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *parts, nullable=False, **options)


def optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def geom(shape: str, srid: int) -> sa.Column[Any]:
    return required("geom", Geometry(shape, srid, spatial_index=False, nullable=False))


def add(table_name: str, *columns: sa.Column[Any]) -> None:
    for column in columns:
        op.add_column(table_name, column, schema="firesift")
