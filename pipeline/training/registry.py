"""The stored models: adding one, reading one whole, and choosing which is active."""

from functools import cache
from pathlib import Path
from typing import Literal

from psycopg.rows import dict_row
from psycopg.types.json import Jsonb

from firesift.models.bundle import archive
from firesift.models.bundle.archive import Bundle, Part
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.training import cards

Table = Literal["models", "forecast_models"]
SHIPPED = "shipped"
OF_FILE = "SELECT model_id FROM models JOIN runs AS r USING (run_id) WHERE job = %s AND r.settings ->> 'checksum' = %s"


def store(connection: Connection, table: Table, **columns: object) -> int:
    query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))}) RETURNING model_id"
    values = (Jsonb(value) if isinstance(value, dict) else value for value in columns.values())
    return scalar(connection, query, *values)


def activate(connection: Connection, table: Table, model_id: int) -> None:
    """What the last one wrote becomes stale."""
    connection.execute(f"UPDATE {table} SET activated_at = clock_timestamp() WHERE model_id = %s", [model_id])


def add(connection: Connection, bundle: Bundle, origin: str, checksum: str | None = None) -> int:
    """Store a model that was not trained here, unless its file has been before. Returns its id."""
    connection.execute("SELECT take_lock('stream')")
    if stored := scalar(connection, OF_FILE, origin, checksum):
        return stored
    run_id = scalar(
        connection,
        """INSERT INTO runs (job, finished_at, data_until, detections, seed, settings, libraries)
        VALUES (%s, now(), %s, 0, 0, %s, '{}') RETURNING run_id""",
        *(origin, bundle.viirs["settings"]["trained_until"], Jsonb({"checksum": checksum})),
    )
    if forecast := bundle.forecast:
        settings = forecast["settings"] | {"features": forecast["features"]}
        store(
            connection,
            "forecast_models",
            run_id=run_id,
            kind="lightgbm",
            settings=settings,
            boosters=forecast["boosters"],
        )
    others = {"goes": bundle.goes, "stand_ins": bundle.stand_ins or None, "card": bundle.card}
    return store(connection, "models", run_id=run_id, kind=bundle.kind, **bundle.viirs, **others)


def add_file(connection: Connection, path: Path) -> int:
    try:
        bundle = archive.read(path)
    except archive.BundleError as error:
        raise FiresiftError(f"{path}: {error} Nothing was imported.") from error
    return add(connection, bundle, "import", archive.checksum(path))


def use(connection: Connection, model: str | int) -> int:
    """Activate a model and, if it has one, its forecast. Returns its id."""
    connection.execute("SELECT take_lock('stream')")
    if model == SHIPPED:
        model = add(connection, archive.shipped(), SHIPPED, _shipped_checksum())
    model_id = _stored_id(connection, model)
    if model_id != scalar(connection, "SELECT model_id FROM active_model"):
        activate(connection, "models", model_id)
    forecast_id = scalar(connection, "SELECT forecast_of(%s)", model_id)
    if forecast_id and forecast_id != scalar(connection, "SELECT model_id FROM active_forecast_model"):
        activate(connection, "forecast_models", forecast_id)
    return model_id


def shipped_id(connection: Connection) -> int | None:
    return scalar(connection, OF_FILE, SHIPPED, _shipped_checksum())


def is_shipped_due(connection: Connection) -> bool:
    """Whether the model that this firesift ships should take over: from none, or from the one that another shipped."""
    query = "SELECT job = %s AND settings ->> 'checksum' <> %s FROM active_model JOIN runs USING (run_id)"
    return scalar(connection, query, SHIPPED, _shipped_checksum()) is not False


def ensure_active(connection: Connection) -> None:
    """Within a transaction that holds the lock 'stream'."""
    if is_shipped_due(connection):
        model_id = add(connection, archive.shipped(), SHIPPED, _shipped_checksum())
        activate(connection, "models", model_id)
        # A forecast of the user's own, as from severity train, stays.
        if scalar(connection, "SELECT job FROM active_forecast_model JOIN runs USING (run_id)") in (None, SHIPPED):
            use(connection, model_id)


def read(connection: Connection, model: str | int | None = None) -> Bundle:
    """By id or as 'shipped'. By default, the model that the next score would use. Asking stores nothing."""
    if model is None:
        model = SHIPPED if is_shipped_due(connection) else scalar(connection, "SELECT model_id FROM active_model")
    if model == SHIPPED:
        return archive.shipped()
    model_id, cursor = _stored_id(connection, model), connection.cursor(row_factory=dict_row)
    (stored,) = cursor.execute("SELECT * FROM models WHERE model_id = %s", [model_id])
    return Bundle(
        stored["kind"],
        Part(features=stored["features"], settings=stored["settings"], boosters=stored["boosters"]),
        stored["card"] or cards.of_training(connection, model_id),
        stored["stand_ins"] or {},
        stored["goes"],
        read_forecast(connection, scalar(connection, "SELECT forecast_of(%s)", model_id)),
    )


def read_forecast(connection: Connection, forecast_id: int | None) -> Part | None:
    """Of trees."""
    query = "SELECT settings, boosters FROM forecast_models WHERE model_id = %s"
    for settings, boosters in connection.execute(query, [forecast_id]):
        return Part(features=settings["features"], settings=settings, boosters=boosters)
    return None


def _stored_id(connection: Connection, model: str | int) -> int:
    if not (found := scalar(connection, "SELECT model_id FROM models WHERE model_id::text = %s", str(model))):
        raise FiresiftError(f"There is no model {model}. Give '{SHIPPED}', or a number from firesift model list.")
    return found


@cache
def _shipped_checksum() -> str:
    return archive.checksum(archive.SHIPPED)
