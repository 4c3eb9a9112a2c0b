"""Cost matrices in the database."""

import numpy as np
import pandas as pd

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import write_frame
from firesift.pipeline.errors import FiresiftError


def read_matrix(connection: Connection, name: str | None = None) -> tuple[str, np.ndarray]:
    """The named matrix, or else the active one, with its name."""
    name = name or scalar(connection, "SELECT matrix FROM active_costs")
    found = connection.execute("SELECT dollars FROM costs WHERE matrix = %s ORDER BY actual, called", [name]).fetchall()
    if len(found) != 16:
        known = scalar(connection, "SELECT string_agg(matrix, ', ' ORDER BY matrix) FROM cost_matrices")
        raise FiresiftError(f"There is no whole cost matrix named {name}. Load its file, or choose from: {known}.")
    return name, np.reshape(found, (4, 4))


def store_matrix(connection: Connection, name: str, cells: pd.DataFrame) -> dict[str, int]:
    with connection.transaction():
        connection.execute("LOCK cost_matrices IN EXCLUSIVE MODE")
        stored = connection.execute("SELECT actual, called, dollars FROM costs WHERE matrix = %s", [name]).fetchall()
        if set(stored) == set(zip(cells.actual, cells.called, cells.dollars, strict=True)):
            return {"already_there": 1}
        if name == "paper":
            raise FiresiftError("A cost matrix is named after its file, and 'paper' is taken. Rename the file.")
        connection.execute("INSERT INTO cost_matrices VALUES (%s) ON CONFLICT DO NOTHING", [name])
        connection.execute("DELETE FROM costs WHERE matrix = %s", [name])
        write_frame(connection, "costs", cells.assign(matrix=name))
    return {"updated" if stored else "added": 1}


def activate(connection: Connection, name: str) -> None:
    with connection.transaction():
        connection.execute("SELECT take_lock('stream')")
        read_matrix(connection, name)
        connection.execute("UPDATE cost_matrices SET activated_at = clock_timestamp() WHERE matrix = %s", [name])
        connection.execute("SELECT record_queue()")
