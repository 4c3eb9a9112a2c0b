-- What follows when detections come or go.

-- Until then, all that is stored is pending anyway.
CREATE OR REPLACE FUNCTION firesift.is_anything_computed() RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM firesift.activity_store) OR EXISTS (SELECT FROM firesift.history_store)
OR EXISTS (SELECT FROM firesift.predictions);

-- They are in all_versions still, or already: as current if they came, and as replaced if they went.
CREATE OR REPLACE FUNCTION firesift.detections_changed(ids int8multirange) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    came int8multirange;
    went int8multirange;
BEGIN
    CREATE TEMP TABLE changed_detections ON COMMIT DROP AS
    SELECT acquired_at, satellite, x_m, y_m, cell,
        satellite = ANY ((SELECT firesift.scored_satellites())::text[]) AS is_scored
    FROM firesift.versions_in(ids) WHERE cell IS NOT NULL;
    went := firesift.id_set(ARRAY(
        SELECT detection_id FROM unnest(ids) AS run
        JOIN firesift.replaced_detections ON detection_id >= lower(run) AND detection_id < upper(run)
    ));
    came := ids - went;

    INSERT INTO firesift.label_store SELECT * FROM firesift.labels_of(came) ORDER BY 1;
    PERFORM firesift.refresh_persistent_sites(array_agg(cell), array_agg(year))
    FROM (SELECT DISTINCT cell, firesift.utc_year(acquired_at) AS year FROM changed_detections) AS touched;

    PERFORM firesift.take_lock('stream');
    PERFORM firesift.refresh_density(period)
    FROM unnest((
        SELECT range_agg(tstzrange(acquired_at, acquired_at + firesift.reach('density'), '[]'))
        FROM (SELECT DISTINCT acquired_at FROM changed_detections) AS minutes
    )) AS period;

    DELETE FROM changed_detections WHERE NOT is_scored;
    PERFORM firesift.refresh_spans(ARRAY(SELECT DISTINCT firesift.day_number(acquired_at) FROM changed_detections));
    IF firesift.is_anything_computed() THEN
        PERFORM firesift.mark_pending('activity', firesift.within_reach_of_activity());
        PERFORM firesift.mark_pending('history', firesift.within_reach_of_history());
    END IF;
    IF firesift.pending('artefacts') <> firesift.every_id() THEN
        PERFORM firesift.mark_pending('artefacts', firesift.of_minutes(array_agg(satellite), array_agg(acquired_at)))
        FROM (SELECT DISTINCT satellite, acquired_at FROM changed_detections) AS minutes;
    END IF;
    PERFORM firesift.mark_pending(store, ids)
    FROM unnest('{activity, history, artefacts, covariates, weather}'::text[]) AS store;
    PERFORM firesift.mark_pending('cluster_days', firesift.days_within_reach(
        ARRAY(SELECT DISTINCT firesift.severity_day(acquired_at) FROM changed_detections)
    ));
    PERFORM firesift.drop_scores(went);
    DROP TABLE changed_detections;
END $$;

CREATE OR REPLACE FUNCTION firesift.of_minutes(satellites text[], minutes timestamptz[]) RETURNS int8multirange
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT firesift.id_set(array_agg(d.detection_id))
    FROM (SELECT unnest(satellites) AS seen_by, unnest(minutes) AS seen_at) AS m, LATERAL (
        SELECT detection_id FROM firesift.detections WHERE acquired_at = seen_at AND satellite = seen_by OFFSET 0
    ) AS d;
END;

-- Of the columns that another file can add to a stored detection, only its confidence is read for its neighbours.
CREATE OR REPLACE FUNCTION firesift.detections_updated() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.mark_pending('artefacts', firesift.of_minutes(array_agg(satellite), array_agg(acquired_at)))
    FROM (
        SELECT DISTINCT satellite, acquired_at FROM (
            SELECT detection_id, satellite, acquired_at, confidence FROM is_now
            EXCEPT SELECT detection_id, satellite, acquired_at, confidence FROM was
        ) AS changed
    ) AS minutes
    HAVING count(*) > 0;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER outdates_artefacts AFTER UPDATE ON firesift.detections
REFERENCING OLD TABLE AS was NEW TABLE AS is_now EXECUTE FUNCTION firesift.detections_updated();

CREATE OR REPLACE FUNCTION firesift.within_reach_of_activity() RETURNS int8multirange
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    square_m constant float8 := firesift.reach_m('activity');
    reach constant interval := firesift.reach('activity');
    ids int8multirange := '{}';
    period tstzrange;
BEGIN
    CREATE TEMP TABLE reached ON COMMIT DROP AS
    SELECT satellite, square + step AS square, range_agg(tstzrange(acquired_at, acquired_at + reach, '[]')) AS during
    FROM (
        SELECT DISTINCT satellite, firesift.cell_of(x_m, y_m, square_m) AS square, acquired_at FROM changed_detections
    ) AS c,
        unnest(firesift.neighbours()) AS step
    GROUP BY 1, 2;
    FOR period IN SELECT unnest(range_agg(during)) FROM reached LOOP
        ids := ids + firesift.id_set(ARRAY(
            SELECT detection_id FROM firesift.detections AS d
            JOIN reached AS r ON (r.satellite, r.square) = (d.satellite, firesift.cell_of(x_m, y_m, square_m))
            WHERE d.acquired_at BETWEEN lower(period) AND upper(period) AND d.acquired_at <@ r.during
        ));
    END LOOP;
    DROP TABLE reached;
    RETURN ids;
END $$;

CREATE OR REPLACE FUNCTION firesift.within_reach_of_history() RETURNS int8multirange
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    square_m constant float8 := firesift.reach_m('history');
    newest constant timestamptz := (SELECT max(acquired_at) FROM firesift.detections);
BEGIN
    RETURN firesift.id_set(ARRAY(
        SELECT d.detection_id
        FROM (
            SELECT
                cell, firesift.midnight(min(first_day) + lower(firesift.history_month())) AS since,
                firesift.midnight(max(last_day) + upper(firesift.history_years())) AS until
            FROM (
                SELECT
                    firesift.cell_of(x_m, y_m, square_m) AS square, firesift.day_number(min(acquired_at)) AS first_day,
                    firesift.day_number(max(acquired_at)) AS last_day
                FROM changed_detections
                WHERE firesift.day_number(acquired_at) + lower(firesift.history_month()) <= firesift.day_number(newest)
                GROUP BY 1
            ) AS c, unnest(firesift.history_cells(square)) AS cell
            GROUP BY cell
        ) AS reached,
            LATERAL firesift.viirs_detections_at(cell, since, until) AS d
    ));
END $$;

-- After detections of these days came or went. Where that changes what was watched, later features are pending.
CREATE OR REPLACE FUNCTION firesift.refresh_spans(day_numbers integer[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    first_day constant integer := (SELECT min(day) FROM unnest(day_numbers) AS day);
BEGIN
    CREATE TEMP TABLE spans ON COMMIT DROP AS SELECT * FROM firesift.watched_spans WHERE day >= first_day;
    PERFORM firesift.rebuild_spans(day_numbers);
    IF firesift.is_anything_computed() THEN
        INSERT INTO spans SELECT * FROM firesift.watched_spans WHERE day >= first_day;
        CREATE TEMP TABLE changed_tiles ON COMMIT DROP AS
        SELECT x, y, firesift.midnight(min(day) + 1) AS since, firesift.midnight(max(day) + 1) AS until
        FROM (
            -- What is in both the old spans and the new comes twice.
            SELECT x, y, day
            FROM (SELECT * FROM spans GROUP BY day, satellite, west, south, east, north HAVING count(*) = 1) AS s,
                generate_series(west::integer, east) AS x, generate_series(south::integer, north) AS y
            WHERE day < (SELECT max(day) FROM firesift.daily_spans)
            GROUP BY x, y, day, satellite HAVING count(*) = 1
        ) AS changed
        GROUP BY x, y;
        PERFORM firesift.mark_pending(store, firesift.on_changed_tiles(firesift.reach(store)))
        FROM unnest('{activity, history}'::text[]) AS store;
        DROP TABLE changed_tiles;
    END IF;
    DROP TABLE spans;
END $$;

-- Found by time and not by place, because a tile's index holds all of its years.
CREATE OR REPLACE FUNCTION firesift.on_changed_tiles(reach interval) RETURNS int8multirange
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
DECLARE
    earliest constant timestamptz := (SELECT min(since) FROM changed_tiles);
    latest constant timestamptz := (SELECT max(until) + reach FROM changed_tiles);
BEGIN
    RETURN firesift.id_set(ARRAY(
        SELECT detection_id FROM firesift.detections
        JOIN changed_tiles ON (x, y) = (floor(longitude)::integer, floor(latitude)::integer)
        WHERE acquired_at BETWEEN earliest AND latest AND acquired_at >= since AND acquired_at < until + reach
    ));
END $$;
