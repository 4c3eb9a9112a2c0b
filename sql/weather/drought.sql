-- The US Drought Monitor's weekly maps, by county.

CREATE OR REPLACE VIEW firesift.latest_drought AS
SELECT DISTINCT ON (fips, day) fips, day, d0_pct, d1_pct, d2_pct, d3_pct, d4_pct
FROM firesift.drought_values
ORDER BY fips, day, load_id DESC;

COMMENT ON VIEW firesift.latest_drought IS 'Internal: each county and map, as its latest load has it.';

CREATE OR REPLACE VIEW firesift.drought AS
SELECT
    fips::bigint * 100000000 + to_char(day, 'YYYYMMDD')::integer AS drought_id, fips, day, d0_pct, d1_pct, d2_pct,
    d3_pct, d4_pct
FROM firesift.latest_drought
WHERE greatest(d0_pct, d1_pct, d2_pct, d3_pct, d4_pct) > 0;

COMMENT ON VIEW firesift.drought IS
'The share of each county in each class of drought, by week. The classes do not overlap. No row means no drought.';
COMMENT ON COLUMN firesift.drought.drought_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.drought.fips IS 'The county''s five-digit FIPS code.';
COMMENT ON COLUMN firesift.drought.day IS 'The date of the map, which is published two days later.';
COMMENT ON COLUMN firesift.drought.d0_pct IS 'Per cent of the county that is abnormally dry.';
COMMENT ON COLUMN firesift.drought.d1_pct IS 'Per cent in moderate drought.';
COMMENT ON COLUMN firesift.drought.d2_pct IS 'Per cent in severe drought.';
COMMENT ON COLUMN firesift.drought.d3_pct IS 'Per cent in extreme drought.';
COMMENT ON COLUMN firesift.drought.d4_pct IS 'Per cent in exceptional drought.';
