-- Every model input, and the rules for when a stored one goes out of date.

CREATE OR REPLACE VIEW firesift.features AS
SELECT
    d.detection_id,
    c.detection_id IS NULL OR (v.detection_id IS NULL AND EXISTS (SELECT FROM firesift.rasters)) AS is_pending,
    -- The detection paper's inputs, without its coordinates.
    d.bright_ti4, d.bright_ti5, d.frp, d.confidence, d.is_day, d.scan, d.track,
    d.bright_ti4 - d.bright_ti5 AS delta_t,
    ln(1 + greatest(d.frp, 0))::real AS log_frp,
    date_part('month', d.acquired_at AT TIME ZONE 'UTC')::integer AS month,
    date_part('hour', d.acquired_at AT TIME ZONE 'UTC')::integer AS utc_hour,
    dens.dens_6h, dens.dens_24h,
    -- Local solar time, because the UTC hour of an overpass gives its longitude away.
    (date_part('hour', solar) + date_part('minute', solar) / 60)::real AS solar_hour,
    date_part('doy', solar)::integer AS day_of_year,
    cos((date_part('doy', solar) - 205) * 2 * pi() / 365.25)::real AS summer,
    date_part('isodow', solar)::integer AS weekday,
    c.pixels_3km_now, c.frp_3km_now, c.pixels_3km_day, c.pixels_3km_week, c.mean_frp_3km_week, c.night_share_3km_week,
    c.frp_3km_now / c.pixels_3km_now AS mean_frp_3km_now,
    (c.pixels_3km_now / (1 + c.pixels_3km_day))::real AS growth_3km,
    c.pixels_12km_now, c.frp_12km_now, c.pixels_12km_day, c.pixels_12km_week, c.mean_frp_12km_week,
    c.night_share_12km_week,
    (c.pixels_12km_now / (1 + c.pixels_12km_day))::real AS growth_12km,
    c.pixels_300km_now, c.mean_frp_300km_now, c.size_300km_now, c.sites_300km_week, c.size_300km_week,
    c.mean_frp_300km_week, c.night_share_300km_week,
    c.pixels_900km_now, c.mean_frp_900km_now, c.size_900km_now, c.sites_900km_week, c.size_900km_week,
    c.mean_frp_900km_week, c.night_share_900km_week,
    c.site_heat_month, c.site_heat_years, c.site_night_share, c.area_heat_month, c.area_heat_years, c.area_night_share,
    c.history_days,
    v.land_cover, v.crop_share, v.forest_share, v.grass_share, v.built_share, v.fuel,
    v.elevation_m, v.slope_deg, v.aspect_deg, v.prominence_m, v.erc, v.vs, v.rmin, v.tmmx, v.vpd, v.fm100
FROM (
    SELECT *, (acquired_at AT TIME ZONE 'UTC') + longitude * interval '4 minutes' AS solar FROM firesift.detections
) AS d
LEFT JOIN firesift.density_store AS dens USING (acquired_at, cell, satellite)
LEFT JOIN firesift.context_store AS c USING (detection_id)
LEFT JOIN firesift.covariate_store AS v USING (detection_id)
WHERE d.cell IS NOT NULL AND firesift.is_viirs(d.satellite);

-- Detections came or went between two moments. Whatever can look back to them is pending again.
CREATE OR REPLACE FUNCTION firesift.mark_pending(since timestamptz, until timestamptz) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    reach constant timestamptz := until + interval '740 days';
BEGIN
    DELETE FROM firesift.context_store WHERE acquired_at BETWEEN since AND reach;
    DELETE FROM firesift.predictions WHERE acquired_at BETWEEN since AND reach;
    PERFORM firesift.mark_undone('{context, covariates, scores, cluster_days, forecasts}', since);
END $$;

-- A layer may have many rasters (tiles, years), but one meaning: a raster of another scheme replaces those before it.
CREATE OR REPLACE FUNCTION firesift.merge_raster(
    new_source text, new_layer text, new_scheme text, new_crs text, new_pixel_m float8, new_days jsonb,
    new_fingerprint text, footprint geometry
) RETURNS boolean LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    affected geometry;
BEGIN
    PERFORM firesift.take_lock('stream');
    IF EXISTS (
        SELECT FROM firesift.rasters
        WHERE (source, layer, scheme, crs, fingerprint) = (new_source, new_layer, new_scheme, new_crs, new_fingerprint)
    ) THEN
        RETURN false;
    END IF;
    WITH dropped AS (
        DELETE FROM firesift.rasters
        WHERE source = new_source
            OR layer = new_layer AND (scheme <> new_scheme OR fingerprint IN (new_fingerprint, ''))
        RETURNING geom
    )
    SELECT ST_Collect(ST_Collect(geom), footprint) INTO affected FROM dropped;
    INSERT INTO firesift.rasters (source, layer, scheme, crs, pixel_m, days, fingerprint, geom)
    VALUES (new_source, new_layer, new_scheme, new_crs, new_pixel_m, new_days, new_fingerprint, footprint);
    WITH stale AS (SELECT detection_id FROM firesift.detections WHERE geom && coalesce(affected, footprint)),
    values_gone AS (DELETE FROM firesift.covariate_store WHERE detection_id IN (SELECT * FROM stale))
    DELETE FROM firesift.predictions WHERE detection_id IN (SELECT * FROM stale);
    PERFORM firesift.mark_undone('{covariates, scores}');
    -- A forecast looks up to a degree around.
    PERFORM firesift.mark_undone('{forecasts}', min(acquired_at))
    FROM firesift.detections WHERE geom && ST_Expand(coalesce(affected, footprint), 1);
    DELETE FROM firesift.built_blocks WHERE new_layer = 'land_cover';
    RETURN true;
END $$;
