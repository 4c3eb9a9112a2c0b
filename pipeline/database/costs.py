"""Cost matrices in the database."""

import numpy as np

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.errors import FiresiftError


def read_matrix(connection: Connection, name: str | None = None) -> tuple[str, np.ndarray]:
    """The named matrix, or else the active one, with its name."""
    name = name or scalar(connection, "SELECT matrix FROM active_costs")
    found = connection.execute("SELECT dollars FROM costs WHERE matrix = %s ORDER BY actual, called", [name]).fetchall()
    if len(found) != 16:
        known = scalar(connection, "SELECT string_agg(matrix, ', ' ORDER BY matrix) FROM cost_matrices")
        raise FiresiftError(f"There is no whole cost matrix named {name}. Load its file, or choose from: {known}.")
    return name, np.reshape(found, (4, 4))


def activate(connection: Connection, name: str) -> None:
    with connection.transaction():
        connection.execute("SELECT take_lock('stream')")
        read_matrix(connection, name)
        connection.execute("UPDATE cost_matrices SET activated_at = clock_timestamp() WHERE matrix = %s", [name])
        connection.execute("SELECT record_queue()")
