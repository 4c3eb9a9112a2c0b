"""Take loads, or one fire's records, out again."""

from dataclasses import dataclass, field

from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats.folders import recorded_as
from firesift.pipeline.load.parallax import following_terrain

UNRECORDED = "earlier loads"


@dataclass
class Unloaded:
    sources: list[str] = field(default_factory=list)
    detections: int = 0
    records: int = 0
    needs_score: bool = False


def unload(url: str, targets: list[str]) -> Unloaded:
    """Each is a file, a folder, the id of a load or the id of a fire. All go, or none."""
    with connect(url) as connection, connection.transaction():
        connection.execute("SELECT take_lock('records'), take_lock('surroundings')")
        loads = {target: _loads_of(connection, target) for target in targets}
        result = Unloaded()
        for fire_id in (target for target, found in loads.items() if not found):
            if not (versions := scalar(connection, "SELECT unload_fire(%s)", fire_id)):
                raise FiresiftError(
                    f"{fire_id} is no loaded file, load id or fire id. Nothing was unloaded. "
                    'See what is there with: firesift sql "SELECT load_id, source FROM loads"'
                )
            result.sources.append(f"the fire {fire_id}")
            result.records += versions
        if sources := dict(each for found in loads.values() for each in found):
            with following_terrain(connection):
                removed = connection.execute("SELECT * FROM unload(%s::bigint[])", [list(sources)])
            ((result.detections, records),) = removed
            result.sources += dict.fromkeys(sources.values())
            result.records += records
        result.needs_score = scalar(connection, "SELECT EXISTS (SELECT FROM cluster_store, active_model)")
    return result


def _loads_of(connection: Connection, target: str) -> list[tuple[int, str]]:
    """A file goes with every content that it was loaded with. It need not exist any more."""
    query = """SELECT load_id, source, kind FROM loads
        WHERE source IN (%(given)s, %(path)s) OR starts_with(source, %(path)s || '/') ORDER BY load_id"""
    found = connection.execute(query, {"given": target, "path": recorded_as(target)}).fetchall() if target else []
    by_id = "SELECT load_id, source, kind FROM loads WHERE load_id::text = %s"
    found = found or connection.execute(by_id, [target]).fetchall()
    if any(kind == UNRECORDED for *_, kind in found):
        raise FiresiftError("What firesift 0.2 loaded has no files on record. Unload a fire by its id.")
    return [(load_id, source) for load_id, source, _ in found]
