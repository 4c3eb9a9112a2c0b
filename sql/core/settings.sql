-- What an agency might set otherwise. An upgrade keeps the values, and a change refills the stores that read it.

INSERT INTO firesift.settings AS s (name, value, meaning) VALUES
('queue_hours', 36, 'A cluster is listed for this long after it was last seen.'),
('fire_reach_m', 1000, 'Heat this near to a reported point of origin can be that fire.'),
('neighbour_m', 25000, 'An unreported cluster shows the nearest recorded wildfire within this distance.'),
('running_pixels', 10, 'A fire runs if it gains this many squares, and a quarter of its size, in a day.'),
('fast_pixels', 20, 'A cluster that gains this many squares in a day is always listed, above all small ones.'),
('burn_margin_pixels', 20, 'A prescribed burn has escaped at this many squares, plus twice its planned size.'),
('dismissal_reach_m', 750, 'A dismissal covers heat this near to what was judged.'),
('review_probability', 0.5, 'The probability from which a detection is a likely wildfire, and in the review tier.'),
('high_probability', 0.8, 'The probability from which a detection is in the high tier.'),
('alert_priority', 0.8, 'The priority from which a cluster is announced, whatever its tier.'),
('alert_growth', 3, 'An announced cluster is announced again at this many times its size.'),
('people_weight', 1, 'How much the people at risk count in the queue and in alerts. 0 leaves them out.'),
('dispatch_people_weight', 0, 'How much the people at risk count in dispatch, unless --people-weight is given.'),
('downwind_m', 10000, 'People downwind of a cluster are counted to this distance.'),
('overdue_hours', 3, 'A feed that has not been fetched for this long is a fault.'),
('history_days', 400, 'How long the past of the queue is kept, for clusters without a verdict.'),
('study_fit_days', 90, 'How long a fit that no study has used is kept.')
ON CONFLICT (name) DO UPDATE SET meaning = excluded.meaning WHERE s.meaning <> excluded.meaning;

CREATE OR REPLACE FUNCTION firesift.setting(of_name text) RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT value FROM firesift.settings WHERE name = of_name);

COMMENT ON FUNCTION firesift.setting IS 'The value of a setting.';

CREATE OR REPLACE FUNCTION firesift.queue_window() RETURNS interval
LANGUAGE sql STABLE PARALLEL SAFE
RETURN firesift.setting('queue_hours') * interval '1 hour';
