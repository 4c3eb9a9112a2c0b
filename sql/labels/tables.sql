-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.label_store IS 'Internal: labels under the default rule.';
COMMENT ON TABLE firesift.persistent_sites IS
'Internal: 100 m squares whose detections span more than 30 days of a year.';
