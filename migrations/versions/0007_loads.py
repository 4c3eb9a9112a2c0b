"""What each load brought, and every version of a fire record, so that records can be corrected and taken out."""

import sqlalchemy as sa
from alembic import op
from geoalchemy2 import Geometry
from sqlalchemy.dialects.postgresql import INT8MULTIRANGE, JSONB, TSTZRANGE

from firesift.migrations.columns import TIME, add, geom, index, key, optional, required, serial, table
from firesift.migrations.definitions import drop_functions, empty_views

revision = "0007"
down_revision = "0006"

VIEWS = """active_clusters all_versions cluster_days clusters detection_forecasts detection_regions features freshness
    model_inputs published_metrics review_queue severity_features superseded_perimeters unscored_detections
    viirs_detections"""
FUNCTIONS = """absorb_known_detections activity better cells_around detections_changed first_pending_day history
    inferred_coverage is_viirs mark_done mark_pending mark_undone merge_cluster_days merge_clusters merge_detections
    merge_fetched merge_fire_records merge_incidents merge_perimeters merge_raster merge_regions merge_scene
    merged_fires pending_since queue_alerts queue_order refresh_context refresh_coverage refresh_density refresh_fires
    refresh_hot_tiles refresh_persistent_sites relabel replace_reprocessed retire reviewed_labels rows_to_cluster
    squares_to_group stage_cluster_days stage_clusters state_coverage summarise_clusters tile_of verdict_on watched"""
FACTS = "fire_id, irwin_id, name, land_owner, year, discovered_at, contained_at, out_at, acres"
# What was stored before loads were recorded counts as one load, earlier than any other.
EARLIER = 0


def upgrade() -> None:
    empty_views(VIEWS)
    drop_functions(FUNCTIONS)
    _loads()
    _detections()
    _records()
    _regions()
    _files_left_in_place()


def _load_id(nullable: bool = False) -> sa.Column[int]:
    reference = sa.ForeignKey("firesift.loads.load_id", ondelete="CASCADE")
    return sa.Column("load_id", sa.BigInteger, reference, nullable=nullable)


def _loads() -> None:
    counts = ("added", "updated", "already_there", "repaired", "skipped")
    table(
        "loads",
        serial("load_id"),
        *(required(name, sa.Text) for name in ("source", "kind")),
        required("loaded_at", TIME, server_default=sa.func.now()),
        *(required(name, sa.BigInteger, server_default="0") for name in counts),
        required("set_aside", JSONB, server_default="[]"),
        required("fingerprint", sa.Text),
        sa.UniqueConstraint("fingerprint", "source", name="loads_once"),
    )
    table(
        "load_contents",
        key("load_id", sa.BigInteger, sa.ForeignKey("firesift.loads.load_id", ondelete="CASCADE")),
        required("turn", sa.BigInteger),
        *(
            required(name, INT8MULTIRANGE, server_default="{}")
            for name in ("detection_ids", "variant_ids", "withdrawn_ids", "version_ids")
        ),
        *optional(sa.Text, "subject"),
        *optional(JSONB, "facts"),
    )
    index("load_contents", "subject")
    op.execute(f"""
        INSERT INTO firesift.loads (load_id, source, kind, fingerprint)
        SELECT {EARLIER}, 'firesift 0.2', 'earlier loads', ''
        WHERE EXISTS (
            SELECT FROM firesift.detections UNION ALL SELECT FROM firesift.perimeters
            UNION ALL SELECT FROM firesift.incidents UNION ALL SELECT FROM firesift.coverage
            UNION ALL SELECT FROM firesift.states UNION ALL SELECT FROM firesift.ecoregions
        );
        INSERT INTO firesift.load_contents (load_id, turn) SELECT load_id, load_id FROM firesift.loads
    """)
    for name in ("fetches", "standard_areas"):
        add(name, _load_id(nullable=True))


def _detections() -> None:
    table(
        "detection_variants",
        serial("variant_id"),
        required("detection_id", sa.BigInteger),
        required("is_first", sa.Boolean),
        required("stage", sa.SmallInteger),
        *optional(sa.SmallInteger, "nasa_type", "confidence"),
        *optional(sa.REAL, "bright_ti4", "bright_ti5", "scan", "track"),
    )
    index("detection_variants", "detection_id")
    # From here on a pixel is either current or replaced. These are earlier stages of a pixel that is current.
    op.execute("""
        DELETE FROM firesift.replaced_detections AS r USING firesift.detections AS d
        WHERE (r.acquired_at, r.satellite, r.latitude, r.longitude, r.frp)
            = (d.acquired_at, d.satellite, d.latitude, d.longitude, d.frp);
        UPDATE firesift.load_contents SET
            detection_ids = int8multirange(int8range(0, 1 + greatest(
                0, (SELECT max(detection_id) FROM firesift.detections),
                (SELECT max(detection_id) FROM firesift.replaced_detections)
            ))),
            withdrawn_ids = (
                SELECT coalesce(range_agg(int8range(detection_id, detection_id + 1)), '{}')
                FROM firesift.replaced_detections LEFT JOIN firesift.replacements USING (detection_id)
                WHERE successor_id IS NULL
            )
    """)


def _records() -> None:
    table(
        "record_versions",
        serial("version_id"),
        required("digest", sa.Uuid, unique=True),
        *(required(name, sa.Text) for name in ("kind", "fire_id")),
        *optional(sa.Text, "irwin_id", "name", "land_owner", "type"),
        *optional(sa.Integer, "year"),
        *optional(TIME, "discovered_at", "contained_at", "out_at", "modified_at", "mapped_at"),
        *optional(sa.Double, "acres"),
        *optional(sa.BigInteger, "perimeter_id"),
        sa.Column("point", Geometry("Point", 4326, spatial_index=False)),
        required("turn", sa.BigInteger),
        required("coverage", sa.Text),
    )
    for column in ("fire_id", "irwin_id"):
        index("record_versions", column)
    table(
        "coverage_statements",
        serial("statement_id"),
        _load_id(),
        required("stated_for", sa.Text),
        required("during", TSTZRANGE),
        geom("MultiPolygon", 4326),
    )
    kind = "CASE WHEN is_prescribed THEN 'prescribed' ELSE 'wildfire' END"
    op.execute(f"""
        INSERT INTO firesift.record_versions (digest, kind, {FACTS}, type, mapped_at, perimeter_id, turn, coverage)
        SELECT
            md5('perimeter ' || perimeter_id)::uuid, 'perimeters', {FACTS}, {kind}, mapped_at, perimeter_id, {EARLIER},
            CASE WHEN has_stated_coverage THEN 'stated' ELSE 'inferred' END
        FROM firesift.perimeters ORDER BY perimeter_id;
        INSERT INTO firesift.record_versions (digest, kind, {FACTS}, type, point, turn, coverage)
        SELECT md5('incident ' || incident_id)::uuid, 'incidents', {FACTS}, {kind}, geom, {EARLIER}, 'inferred'
        FROM firesift.incidents ORDER BY incident_id;
        UPDATE firesift.load_contents
        SET version_ids = int8multirange(int8range(0, 1 + (SELECT count(*) FROM firesift.record_versions)));
        INSERT INTO firesift.coverage_statements (load_id, stated_for, during, geom)
        SELECT {EARLIER}, stated_for, tstzrange(covered_from, covered_until), geom
        FROM firesift.coverage WHERE stated_for IS NOT NULL ORDER BY coverage_id
    """)
    add("perimeters", *optional(sa.Double, "outline_acres"), *optional(sa.Text, "set_aside"))
    add("fires", *optional(TSTZRANGE, "burning"))
    add("coverage_parts", *optional(sa.Integer, "year"))
    add("label_store", *optional(sa.Boolean, "is_covered"))
    index("perimeter_parts", "perimeter_id")
    index("fires", "irwin_id")

    op.drop_table("unmapped_fires", schema="firesift")
    table(
        "fire_points",
        serial("point_id"),
        *(required(name, sa.Text) for name in ("record_id", "fire_id")),
        *(required(name, sa.Boolean) for name in ("is_prescribed", "has_perimeter")),
        *optional(TIME, "discovered_at"),
        *(required(name, TSTZRANGE) for name in ("during", "burning")),
        *(required(name, sa.Double) for name in ("acres", "radius_m", "reach_m", "x_m", "y_m")),
        geom("Polygon", 5070),
    )
    index("fire_points", "record_id")
    index("fire_points", "geom", "during", using="gist")
    op.drop_index("perimeter_parts_geom", schema="firesift")
    index("perimeter_parts", "geom", "during", using="gist")


def _regions() -> None:
    table(
        "region_versions",
        serial("version_id"),
        _load_id(),
        *(required(name, sa.Text) for name in ("kind", "name")),
        *optional(sa.Text, "code", "level1_name"),
        geom("MultiPolygon", 4326),
    )
    op.execute(f"""
        INSERT INTO firesift.region_versions (load_id, kind, name, code, level1_name, geom)
        SELECT {EARLIER}, 'state', name, code, NULL, geom FROM firesift.states
        UNION ALL SELECT {EARLIER}, 'ecoregion', name, code, level1_name, geom FROM firesift.ecoregions
    """)


def _files_left_in_place() -> None:
    """Rasters, scenes and cost matrices know their files or names, so each becomes a load of its own."""
    add("rasters", *optional(sa.Integer, "year"))
    op.execute("""
        UPDATE firesift.rasters SET year = 2021 WHERE source ~ 'downloads.land_cover.land_cover_[-0-9_]+.tif$';
        WITH earlier AS (
            SELECT
                source, fingerprint, layer AS subject,
                CASE WHEN layer IN ('land_cover', 'fuel', 'elevation') THEN layer ELSE 'weather' END AS kind,
                to_jsonb(r) || jsonb_build_object('geom', geom::text, 'schemes', ARRAY[scheme]) AS facts
            FROM firesift.rasters AS r
            UNION ALL
            SELECT
                source, fingerprint, fire || ' ' || observed_on, 'scenes',
                to_jsonb(s) || jsonb_build_object('geom', geom::text)
            FROM firesift.scenes AS s
            UNION ALL
            SELECT 'cost matrix ' || matrix, '', matrix, 'costs', to_jsonb(array_agg(dollars ORDER BY actual, called))
            FROM firesift.costs WHERE matrix <> 'paper' GROUP BY matrix
        ),
        numbered AS (
            INSERT INTO firesift.loads (source, kind, fingerprint, added)
            SELECT source, kind, fingerprint, 1 FROM earlier ORDER BY source
            ON CONFLICT DO NOTHING RETURNING load_id, source, fingerprint
        )
        INSERT INTO firesift.load_contents (load_id, turn, subject, facts)
        SELECT DISTINCT ON (load_id) load_id, load_id, subject, facts
        FROM numbered JOIN earlier USING (source, fingerprint)
    """)
