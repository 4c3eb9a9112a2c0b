-- Why a cluster can be dismissed.

INSERT INTO firesift.dismissal_reasons (reason, denies_wildfire, covers_site) VALUES
('industrial', true, true), ('agricultural', true, false), ('prescribed', true, false), ('artefact', true, false),
('already known', false, false), ('duplicate', false, false), ('not ours', false, false)
ON CONFLICT DO NOTHING;
