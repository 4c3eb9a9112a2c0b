-- How far back each kind of work may be undone: 'context', 'covariates', 'scores', 'cluster_days' or 'forecasts'.
-- Looking for undone work starts there, so that a new pass costs the same however much is stored.

CREATE OR REPLACE FUNCTION firesift.pending_since(work text) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce((SELECT since FROM firesift.pending_work WHERE kind = work), '-infinity');

CREATE OR REPLACE FUNCTION firesift.mark_undone(works text[], moment timestamptz DEFAULT '-infinity') RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    UPDATE firesift.pending_work SET since = moment WHERE kind = ANY(works) AND since > moment;
END;

CREATE OR REPLACE FUNCTION firesift.mark_done(work text) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO firesift.pending_work AS w VALUES (work, 'infinity')
    ON CONFLICT (kind) DO UPDATE SET since = 'infinity' WHERE w.since < 'infinity';
END;
