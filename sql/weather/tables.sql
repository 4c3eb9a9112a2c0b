-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.weather_sites IS 'Internal: the points for which weather is stored.';
COMMENT ON TABLE firesift.weather_values IS 'Internal: what each load said of the weather at a site and time.';
COMMENT ON TABLE firesift.drought_values IS 'Internal: what each load said of a county''s drought in a week.';

COMMENT ON TABLE firesift.red_flag_warnings IS
'The National Weather Service''s red flag warnings, as fetched while they were in force.';
COMMENT ON COLUMN firesift.red_flag_warnings.warning_id IS 'The Weather Service''s id of the message.';
COMMENT ON COLUMN firesift.red_flag_warnings.issued_at IS 'When it was sent.';
COMMENT ON COLUMN firesift.red_flag_warnings.starts_at IS 'When the dangerous weather is to begin.';
COMMENT ON COLUMN firesift.red_flag_warnings.ends_at IS
'When it is to end, or when the warning was found to be cancelled, replaced or withdrawn.';
COMMENT ON COLUMN firesift.red_flag_warnings.headline IS 'The warning in one line.';
COMMENT ON COLUMN firesift.red_flag_warnings.geom IS 'The area warned.';
