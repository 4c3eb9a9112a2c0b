"""From files as people have them to frames that are ready for COPY."""

TABLE_KINDS = ["detections", "perimeters", "incidents", "ecoregions", "states", "costs", "drought"]
RASTER_KINDS = ["land_cover", "fuel", "elevation", "weather", "scenes"]
