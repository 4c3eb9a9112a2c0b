-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.store_state IS 'Internal: each store''s rule, and what of it is pending.';
