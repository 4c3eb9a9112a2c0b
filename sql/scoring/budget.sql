-- What the alarm budget is shared out over. models/detection/budget.py does the sharing.

-- The runs of time in which a change of scores can alter a tier. Pixels that left count too.
CREATE OR REPLACE FUNCTION firesift.periods_to_ration() RETURNS TABLE (since timestamptz, until timestamptz)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT lower(run), upper(run) FROM unnest((
        SELECT range_agg(tstzrange(acquired_at, acquired_at + firesift.reach('scores'), '[]'))
        FROM (
            SELECT p.acquired_at FROM unnest(firesift.pending('scores')) AS run, LATERAL (
                SELECT DISTINCT acquired_at FROM firesift.predictions
                WHERE detection_id >= lower(run) AND detection_id < upper(run)
            ) AS p
            UNION
            SELECT acquired_at FROM firesift.cluster_members
            WHERE detection_id = ANY (ARRAY(SELECT detection_id FROM firesift.departures))
        ) AS changed
    )) AS run;
END;

-- The pixels that the models put forward for review, with those of the day before.
CREATE OR REPLACE FUNCTION firesift.put_forward(since timestamptz, until timestamptz)
RETURNS TABLE (
    detection_id bigint, acquired_at timestamptz, x_m float8, y_m float8, probability real, priority real,
    is_rationed boolean, is_listed boolean
) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT d.detection_id, d.acquired_at, d.x_m, d.y_m, p.probability, p.priority, p.is_rationed, p.tier <> 'low'
    FROM firesift.all_pixels AS d, LATERAL (
        SELECT * FROM firesift.predictions AS p WHERE p.detection_id = d.detection_id OFFSET 0
    ) AS p
    WHERE d.acquired_at BETWEEN since - firesift.reach('scores') AND until AND (p.is_rationed OR p.tier <> 'low');
END;

-- Each goes from review to low, or back. They count as scored afresh, so that their clusters follow.
CREATE OR REPLACE FUNCTION firesift.swap_tiers(ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE firesift.predictions SET tier = CASE tier WHEN 'low' THEN 'review' ELSE 'low' END
    WHERE detection_id = ANY (ids);
    PERFORM firesift.mark_pending('scores', firesift.id_set(ids));
END $$;
