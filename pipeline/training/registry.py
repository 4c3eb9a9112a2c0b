"""Store a classifier or a forecast, and make it the active one."""

from typing import Literal

from firesift.pipeline.database.connection import Connection, scalar

Table = Literal["models", "forecast_models"]


def store(connection: Connection, table: Table, **columns: object) -> int:
    query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))}) RETURNING model_id"
    return scalar(connection, query, *columns.values())


def activate(connection: Connection, table: Table, model_id: int) -> None:
    """What the last one wrote becomes stale."""
    connection.execute(f"UPDATE {table} SET activated_at = clock_timestamp() WHERE model_id = %s", [model_id])
